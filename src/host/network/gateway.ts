import { once, setMaxListeners } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Server, Socket } from 'node:net';
import { addAbortSignal, type Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { CountersignError, codeOf } from '../../core/errors.ts';
import { type Destination, destinationOf, formatDestination, parseDestination } from '../../core/network/hosts.ts';
import type { Outcome } from '../../core/network/refusals.ts';
import { forwardRequest } from './plain-http.ts';
import { connectBy, type Route, type Router } from './route.ts';
import { SOCKS_STATUS, SOCKS_VERSION, socksReply, socksRequest } from './socks.ts';

/** This limit stops one step from using up the file descriptors of a process that runs other steps too. */
const MAX_CONNECTIONS = 512;
/** Node's own limit is too low for some sites' cookies and tokens. */
const MAX_HEADER_BYTES = 128 * 1024;
/** How long to wait, once a step has ended, for its last bytes to be forwarded. */
const LAST_BYTES_MS = 500;

type Failure = { status: 400 | 403 | 502; reason: string };

// These reasons leave out the host. Its name may contain a secret in lower case, which the step's log would not mask.
const REFUSED: Failure = { status: 403, reason: "This step's network list does not allow that host." };
const NOT_FOR_A_PROXY: Failure = { status: 400, reason: 'This proxy takes CONNECT HOST:PORT, or a whole http:// URL.' };

/** An attempt's only route to the network: an HTTP and SOCKS5 proxy, and forwarding for the local ports on its list. */
export class Gateway {
  readonly #router: Router;
  readonly #report: (outcome: Outcome) => void;
  readonly #closing = new AbortController();
  readonly #open = new Set<Server | Duplex>();
  /** A promise for each connection, which resolves once all that the step sent has been forwarded. */
  readonly #sending = new Set<Promise<unknown>>();
  readonly #http = createServer({ maxHeaderSize: MAX_HEADER_BYTES })
    .on('request', (request, response) => void this.#serveRequest(request, response))
    .on('connect', (request, client, head) => void this.#serveConnect(request, client, head));

  /** `report` is called with the outcome of each connection. */
  constructor(router: Router, report: (outcome: Outcome) => void) {
    this.#router = router;
    this.#report = report;
    setMaxListeners(0, this.#closing.signal);
  }

  /** Answers as a proxy on a listening socket. */
  serveProxy(server: Server): void {
    this.#serve(server, async (client) => {
      await once(client, 'readable');
      const first: Buffer | null = client.read();
      if (!first) return void client.destroy();
      client.unshift(first);
      if (first[0] === SOCKS_VERSION) return this.#serveSocks(client);
      this.#http.emit('connection', client);
      client.resume();
    });
  }

  /** Forwards every connection that a listening socket accepts to one destination. */
  forwardPort(server: Server, to: Destination): void {
    this.#serve(server, async (client) => {
      if (await this.#join(client, to)) client.resetAndDestroy();
    });
  }

  async close(): Promise<void> {
    const timer = new AbortController();
    await Promise.race([Promise.all(this.#sending), delay(LAST_BYTES_MS, undefined, timer)]);
    timer.abort();
    this.#closing.abort();
    for (const each of this.#open) 'destroy' in each ? each.destroy() : each.close();
  }

  #serve(server: Server, serve: (client: Socket) => Promise<void>): void {
    if (this.#closing.signal.aborted) return void server.close();
    server.maxConnections = MAX_CONNECTIONS;
    this.#track(server).on('connection', (client) => {
      client.allowHalfOpen = true;
      serve(this.#track(client.setNoDelay())).catch(() => client.destroy());
    });
  }

  async #serveRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const to = /^http:\/\//i.test(request.url ?? '') ? destinationOf(request.url ?? '') : undefined;
    const pass = (route: Route): Promise<void> =>
      forwardRequest(request, response, route, this.#abortSignalFor(response));
    const failure = to ? await this.#attempt(to, true, pass) : NOT_FOR_A_PROXY;
    if (failure) response.writeHead(failure.status, { 'content-type': 'text/plain' }).end(`${failure.reason}\n`);
  }

  async #serveConnect({ url = '' }: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    if (head.length > 0) client.unshift(head);
    const to = parseDestination(url);
    const failure = to ? await this.#join(client, to, 'HTTP/1.1 200 Connection established\r\n\r\n') : NOT_FOR_A_PROXY;
    if (!failure) return;
    const { status, reason } = failure;
    const headers = `connection: close\r\ncontent-length: ${Buffer.byteLength(reason)}`;
    hangUp(client, `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${reason}`);
  }

  async #serveSocks(client: Socket): Promise<void> {
    const to = await socksRequest(client);
    const failure = to ? await this.#join(client, to, socksReply(SOCKS_STATUS.connected)) : NOT_FOR_A_PROXY;
    if (failure) hangUp(client, socksReply(SOCKS_STATUS[failure.status === 502 ? 'unreachable' : 'refused']));
  }

  /** Connects, sends the client `greeting`, and then passes bytes both ways. */
  #join(client: Duplex, to: Destination, greeting?: string | Buffer): Promise<Failure | undefined> {
    const signal = this.#abortSignalFor(client);
    let flushed: Promise<unknown> | undefined;
    const joined = this.#attempt(to, false, async (route) => {
      const server = this.#track(addAbortSignal(signal, await connectBy(route, signal)));
      if (greeting) client.write(greeting);
      server.allowHalfOpen = true;
      // The pipe forwards a normal end after the last bytes. Only an error closes the client's connection at once.
      server.once('error', () => client.destroy());
      client.pipe(server).pipe(client);
      flushed = new Promise((resolve) => server.once('finish', resolve).once('close', resolve));
    });
    const sending: Promise<unknown> = joined.then(() => flushed).then(() => this.#sending.delete(sending));
    this.#sending.add(sending);
    return joined;
  }

  async #attempt(
    to: Destination,
    isPlain: boolean,
    use: (route: Route) => Promise<void>,
  ): Promise<Failure | undefined> {
    try {
      const route = await this.#router.route(to, isPlain);
      if ('refused' in route) {
        this.#report({ kind: 'refused', ...route.refused });
        return REFUSED;
      }
      await use(route);
      this.#report({ kind: 'reached', ...to });
      return undefined;
    } catch (error) {
      const why = error instanceof CountersignError ? error.message.replace(/\.$/, '') : codeOf(error);
      const problem = `could not be reached (${why ?? 'unknown error'}).`;
      if (why !== 'ABORT_ERR')
        this.#report({ kind: 'unreachable', ...to, reason: `${formatDestination(to)} ${problem}` });
      return { status: 502, reason: `The host ${problem}` };
    }
  }

  /**
   * A signal that aborts if the client's connection breaks. After a normal close, its last bytes are still delivered.
   */
  #abortSignalFor(client: Duplex | ServerResponse): AbortSignal {
    const gone = new AbortController();
    const abort = (): void => gone.abort();
    const { signal } = this.#closing;
    if (client.destroyed || signal.aborted) abort();
    signal.addEventListener('abort', abort);
    client.once('close', () => {
      signal.removeEventListener('abort', abort);
      if (!('readableEnded' in client && client.readableEnded && client.writableFinished)) abort();
    });
    return gone.signal;
  }

  #track<T extends Server | Duplex>(each: T): T {
    this.#open.add(each);
    each.on('error', () => {}).once('close', () => this.#open.delete(each));
    return each;
  }
}

function hangUp(client: Duplex, reply: string | Buffer): void {
  client.end(reply).resume();
}
