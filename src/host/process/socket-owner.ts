import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** A connection to a server of ours on loopback. */
export interface Connection {
  serverPort: number;
  /** Undefined once the connection is gone. */
  clientPort: number | undefined;
}

/** `unknown`: the system does not say, or the client is in another network namespace. */
export type ClientSocket = { inode: string; uid: number } | 'closed' | 'unknown';

/** The client's end of a connection, from Linux's tables of sockets. */
export function clientSocket({ serverPort, clientPort }: Connection): ClientSocket {
  if (clientPort === undefined) return 'closed';
  const rows = ['tcp', 'tcp6'].flatMap(socketRows);
  const between = (from: number, to: number): SocketRow[] =>
    rows.filter(({ local, remote }) => local === from && remote === to);
  if (between(serverPort, 0).length === 0) return 'unknown';
  const theirs = between(clientPort, serverPort);
  const open = theirs.find(({ inode }) => inode !== '0');
  if (open) return open;
  return theirs.length > 0 || between(serverPort, clientPort).length === 0 ? 'closed' : 'unknown';
}

export function hasSocketOpen(pid: number, inode: string): boolean {
  const folder = `/proc/${pid}/fd`;
  const isTheSocket = (fd: string): boolean => tryRead(() => readlinkSync(`${folder}/${fd}`)) === `socket:[${inode}]`;
  return tryRead(() => readdirSync(folder))?.some(isTheSocket) ?? false;
}

interface SocketRow {
  local: number;
  remote: number;
  /** This is zero once no process has the socket open. */
  inode: string;
  /** The account that opened it. */
  uid: number;
}

function socketRows(table: string): SocketRow[] {
  const portOf = (address = ''): number => Number.parseInt(address.slice(-4), 16);
  const [, ...lines] = tryRead(() => readFileSync(`/proc/net/${table}`, 'utf8'))?.split('\n') ?? [];
  return lines.map((line) => {
    const fields = line.trim().split(/\s+/);
    return { local: portOf(fields[1]), remote: portOf(fields[2]), inode: fields[9] ?? '0', uid: Number(fields[7]) };
  });
}

/** A process may end, or close a descriptor, between any two reads. */
function tryRead<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
