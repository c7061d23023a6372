import type { MiddlewareHandler } from 'hono';
import type { Log } from '../../../core/log.ts';
import type { Env } from '../site.ts';

/** Counts requests, and logs those that changed something. */
export class Traffic {
  readonly byStatus = new Map<number, number>();
  seconds = 0;
  /** Open streams of events. */
  streams = 0;

  watch(log: Log): MiddlewareHandler<Env> {
    return async (c, next) => {
      const began = performance.now();
      await next();
      const ms = performance.now() - began;
      const { status } = c.res;
      this.byStatus.set(status, (this.byStatus.get(status) ?? 0) + 1);
      this.seconds += ms / 1000;
      // Log only the path, because the query is where a link has its secret.
      const { method, path } = c.req;
      if (method === 'POST' && status < 400)
        log('info', 'http.request', `${method} ${path} ${status}`, { method, path, status, ms: Math.round(ms) });
    };
  }
}
