import type { HttpBindings } from '@hono/node-server';
import type { Hono, Context as HonoContext } from 'hono';
import type { App } from '../../app/app.ts';
import type { Feed } from '../../app/live/feed.ts';
import type { Log } from '../../core/log.ts';
import type { Connection } from '../../host/process/socket-owner.ts';
import type { Authenticator } from './requests/authenticator.ts';
import type { PublicUrl } from './requests/guards.ts';
import type { Traffic } from './requests/traffic.ts';

/** What every request to one server shares. */
export interface Site {
  app: App;
  log: Log;
  publicUrl: PublicUrl;
  feed: Feed;
  auth: Authenticator;
  traffic: Traffic;
  /** Wakes the worker, because a run may now be able to continue. */
  nudge(): void;
  /** Tells the worker that a webhook's delivery has been recorded. */
  noteDelivery(): void;
  /** Aborts when the server is told to stop. It goes on answering while its runs drain. */
  draining: AbortSignal;
  /** Aborts once the runs have drained. */
  closing: AbortSignal;
  /** Keeps the store open for work that outlives its request. */
  finishing: Set<Promise<unknown>>;
}

export interface Env {
  Bindings: HttpBindings;
}

/** Adds a feature's handlers for paths under `/hooks/`. */
export type MountHooks = (hono: Hono<Env>, site: Site) => void;

export type Context = HonoContext<Env>;

export function connectionOf(c: Context): Connection {
  const { localPort = 0, remotePort, destroyed } = c.env.incoming.socket;
  return { serverPort: localPort, clientPort: destroyed ? undefined : remotePort };
}
