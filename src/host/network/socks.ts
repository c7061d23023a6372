import { once } from 'node:events';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { CountersignError } from '../../core/errors.ts';
import { type Destination, parseDestination } from '../../core/network/hosts.ts';
import type { UserProxy } from '../http/proxy.ts';

// Both sides of SOCKS5's CONNECT, as in RFC 1928, with the login of RFC 1929.
export const SOCKS_VERSION = 5;
export const SOCKS_STATUS = { connected: 0, refused: 2, unreachable: 4 };
const METHOD = { none: 0, password: 2 };
const ADDRESS = { ipv4: 1, name: 3, ipv6: 4 };
const CONNECT = 1;
const USUAL_PORT = 1080;

/** Greets a client, and reads where it wants to connect. Undefined if it asks for anything else. */
export async function socksRequest(client: Duplex): Promise<Destination | undefined> {
  const [, methods = 0] = await read(client, 2);
  await read(client, methods);
  client.write(Buffer.of(SOCKS_VERSION, METHOD.none));
  const [, command] = await read(client, 3);
  const destination = parseDestination(await readAddress(client));
  return command === CONNECT ? destination : undefined;
}

export function socksReply(status: number): Buffer {
  return Buffer.of(SOCKS_VERSION, status, 0, ADDRESS.ipv4, 0, 0, 0, 0, 0, 0);
}

/** A connection through the user's SOCKS proxy. */
export async function socksTunnel({ url, variable }: UserProxy, to: Destination, signal: AbortSignal): Promise<Duplex> {
  const socket = connect({ host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port) || USUAL_PORT, signal });
  const ask = async (...parts: (number | Buffer)[]): Promise<number | undefined> => {
    socket.write(Buffer.concat(parts.map((part) => (typeof part === 'number' ? Buffer.of(part) : part))));
    return (await read(socket, 2))[1];
  };
  try {
    const method = await ask(SOCKS_VERSION, 2, METHOD.none, METHOD.password);
    const login = [url.username, url.password].map((text) => lengthPrefixed(decodeURIComponent(text)));
    if (method !== METHOD.none && (method !== METHOD.password || (await ask(1, ...login)) !== 0))
      throw new CountersignError('host', `The proxy in ${variable} refused its login.`);
    const status = await ask(
      SOCKS_VERSION,
      CONNECT,
      0,
      ADDRESS.name,
      lengthPrefixed(to.host),
      to.port >> 8,
      to.port & 0xff,
    );
    if (status !== SOCKS_STATUS.connected)
      throw new CountersignError('host', `The proxy in ${variable} answered with SOCKS status ${status}.`);
    await read(socket, 1);
    await readAddress(socket);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

function lengthPrefixed(text: string): Buffer {
  return Buffer.concat([Buffer.of(Buffer.byteLength(text)), Buffer.from(text)]);
}

/** Reads a SOCKS address, and returns it as `HOST:PORT`. */
async function readAddress(socket: Duplex): Promise<string> {
  const [type] = await read(socket, 1);
  const length = type === ADDRESS.ipv4 ? 4 : type === ADDRESS.ipv6 ? 16 : (await read(socket, 1)).readUInt8();
  const bytes = await read(socket, length);
  const port = (await read(socket, 2)).readUInt16BE();
  if (type === ADDRESS.ipv4) return `${bytes.join('.')}:${port}`;
  const host = type === ADDRESS.ipv6 ? bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:') : bytes.toString();
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Reads exactly `length` bytes, and leaves the rest for the next reader. */
async function read(socket: Duplex, length: number): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  while (bytes.length < length) {
    // Fewer bytes than are needed are read too. While any stay in the buffer, `readable` would fire again at once.
    const part: Buffer | null = socket.read(Math.min(length - bytes.length, socket.readableLength || 1));
    if (part) bytes = Buffer.concat([bytes, part]);
    else await moreFrom(socket);
  }
  return bytes;
}

async function moreFrom(socket: Duplex): Promise<void> {
  if (socket.readableEnded || socket.destroyed)
    throw new CountersignError('host', 'The SOCKS connection ended too soon.');
  const done = new AbortController();
  const events = ['readable', 'end', 'close'].map((event) => once(socket, event, { signal: done.signal }));
  await Promise.race(events).finally(() => done.abort());
}
