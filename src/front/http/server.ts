import { once, setMaxListeners } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { createToken } from '../../app/access/tokens.ts';
import type { App } from '../../app/app.ts';
import { Feed } from '../../app/live/feed.ts';
import { startWorker, type Worker, type WorkerOptions } from '../../app/worker/worker.ts';
import type { Actor } from '../../core/access/actor.ts';
import { LOOPBACK, localUrl, signInLink } from '../../core/access/local-address.ts';
import { CountersignError, codeOf } from '../../core/errors.ts';
import { FEATURES } from '../features.ts';
import { loadRoutes } from './api/load-routes.ts';
import { Authenticator } from './requests/authenticator.ts';
import { watchPublicUrl } from './requests/guards.ts';
import { Traffic } from './requests/traffic.ts';
import { hooksRouter, router } from './router.ts';
import type { Env, Site } from './site.ts';

/** Once the runs have drained, how long a reply that is under way has to finish. */
const LAST_REPLIES_MS = 3000;
/**
 * This is longer than proxies keep an idle connection, so the server never closes one just as a request arrives on it.
 */
const KEEP_ALIVE_MS = 125_000;

export interface ServeOptions extends WorkerOptions {
  /** Zero picks a free one. */
  port: number;
  /** If set, a second port serves `/hooks/` and nothing else. */
  hooksPort?: number | undefined;
  /** Who started the server. The sign-in link is in their name. */
  by: Actor;
  /** Whether to make a sign-in link. */
  link: boolean;
}

export interface Serving {
  /** The sign-in link, or only the address if there is none. */
  url: string;
  /** The sign-in link through `public_url`, if that is set. */
  publicUrl: string | null;
  address: string;
  hooksAddress: string | null;
  /** Resolves when the signal has aborted, the runs have drained and the port is free. */
  done: Promise<void>;
}

/** Serves the API and the console on loopback, beside a worker. */
export async function serve(app: App, { port, hooksPort, by, link, ...options }: ServeOptions): Promise<Serving> {
  const { log, signal } = options;
  const { publicUrl } = app.settings();
  const outside = watchPublicUrl(app);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  let worker: Worker | undefined;
  const site: Site = {
    app,
    log,
    publicUrl: outside,
    feed: new Feed(app.store),
    auth: new Authenticator(app, log, outside),
    traffic: new Traffic(),
    nudge: () => worker?.nudge(),
    noteDelivery: () => worker?.noteDelivery(),
    draining: signal,
    closing: closing.signal,
    finishing: new Set(),
  };
  const hooks = hooksRouter(site, await Promise.all(FEATURES.flatMap((feature) => feature.hooks?.() ?? [])));
  const main = serverFor(router(site, await loadRoutes(), hooks));
  const hooksOnly = serverFor(hooks);
  const close = async (): Promise<void> => {
    closing.abort(signal.reason);
    await Promise.all([stop(main), stop(hooksOnly), ...site.finishing]);
  };

  try {
    // Listen first, so that a server whose port is taken creates no token and starts no run.
    const address = await listen(main, port, '--port');
    const hooksAddress = hooksPort === undefined ? null : await listen(hooksOnly, hooksPort, '--hooks-port');
    const own = link ? await createToken(app, { name: by.name, scope: 'full', signIn: true }, by) : undefined;
    const linkAt = (base: string): string => (own ? signInLink(base, own.token) : base);
    site.auth.ownToken = own?.id;
    worker = await startWorker(app, { ...options, address });
    log('info', 'http.listening', `Listening on ${address}.`, { address });
    return {
      url: linkAt(address),
      publicUrl: publicUrl ? linkAt(publicUrl) : null,
      address,
      hooksAddress,
      done: worker.done.finally(close),
    };
  } catch (error) {
    await close();
    throw error;
  }
}

function serverFor({ fetch }: Hono<Env>): Server {
  // The worker's own requests need the real fetch objects.
  return createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, getRequestListener(fetch, { overrideGlobalObjects: false }));
}

async function stop(server: Server): Promise<void> {
  const sweep = setInterval(() => server.closeIdleConnections(), 50);
  const cutOff = setTimeout(() => server.closeAllConnections(), LAST_REPLIES_MS);
  await once(server.close(), 'close');
  clearInterval(sweep);
  clearTimeout(cutOff);
}

async function listen(server: Server, port: number, flag: string): Promise<string> {
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    const other = `Choose another with ${flag}, or let ${flag} 0 pick a free one.`;
    if (codeOf(error) === 'EADDRINUSE') {
      const hint = `Another "countersign serve" may be running. ${other}`;
      throw new CountersignError('host', `Port ${port} is in use.`, { code: 'port_in_use', hint });
    }
    if (codeOf(error) !== 'EACCES') throw error;
    throw new CountersignError('host', `This user may not listen on port ${port}.`, { code: 'no_access', hint: other });
  }
  return localUrl((server.address() as AddressInfo).port);
}
