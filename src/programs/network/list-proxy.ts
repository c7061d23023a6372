import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { type Destination, formatDestination } from '../../core/network/hosts.ts';

/** The global in which every copy of undici, including Node's own, looks up the dispatcher for `fetch`. */
const DISPATCHER = Symbol.for('undici.globalDispatcher.1');

type Origin = { protocol: string; hostname: string; port: string };
type Connector = (origin: Origin, done: (error: unknown, socket?: Socket) => void) => void;

/** Opens a connection through a network list's proxy. If the proxy refuses, the error has its reason. */
export async function tunnelTo(proxy: string, to: Destination): Promise<Socket> {
  const asked = request(proxy, { method: 'CONNECT', path: formatDestination(to), agent: false }).end();
  const [{ statusCode }, socket, head] = (await once(asked, 'connect')) as [IncomingMessage, Socket, Buffer];
  if (head.length > 0) socket.unshift(head);
  if (statusCode === 200) return socket;
  throw new Error(Buffer.concat(await socket.toArray()).toString());
}

/**
 * Makes Node's built-in `fetch` use a network list's proxy. Loading the undici package instead would add about 40 ms to
 * every turn.
 */
export function fetchThrough(proxy: string): void {
  // Node loads its undici at the first use of any part of `fetch`.
  new Headers();
  const Agent: new (options: { connect: Connector }) => unknown = Reflect.get(globalThis, DISPATCHER).constructor;
  const connector: Connector = (origin, done) => open(proxy, origin).then((socket) => done(null, socket), done);
  Reflect.set(globalThis, DISPATCHER, new Agent({ connect: connector }));
}

async function open(proxy: string, { protocol, hostname: host, port }: Origin): Promise<Socket> {
  const isSecure = protocol === 'https:';
  const to = { host, port: Number(port) || (isSecure ? 443 : 80) };
  const isDirect = process.env.NO_PROXY?.split(',').includes(host);
  const socket = isDirect ? await ready(connect(to), 'connect') : await tunnelTo(proxy, to);
  socket.setNoDelay();
  if (!isSecure) return socket;
  const tls = await import('node:tls');
  return ready(tls.connect({ socket, host, servername: isIP(host) ? '' : host }), 'secureConnect');
}

async function ready(socket: Socket, event: string): Promise<Socket> {
  await once(socket, event);
  return socket;
}
