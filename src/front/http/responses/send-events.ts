import { setTimeout as delay } from 'node:timers/promises';
import { streamSSE } from 'hono/streaming';
import { FEED_POLL_MS, type FeedBatch } from '../../../app/live/feed.ts';
import { logError } from '../../../runtime/feature/worker-loop.ts';
import type { Call } from '../api/route.ts';

/** Proxies drop a connection that stays silent. */
const HEARTBEAT_MS = 15_000;
const RECONNECT_MS = 1000;

/** Server-sent events, for as long as the reader stays and its token or session is valid. */
export async function sendEvents(
  { c, site, credential, query }: Call<{ after?: string | undefined }>,
  read: (cursor: string | undefined) => Promise<FeedBatch>,
): Promise<Response> {
  // Read before sending the headers, so that the stream includes anything that the caller does once it has them.
  let batch = await read(c.req.header('Last-Event-ID') || query.after);
  if (c.req.method === 'HEAD') return c.body(null, 200, { 'Content-Type': 'text/event-stream' });
  const hasLeft = (): boolean => c.env.outgoing.closed || c.env.outgoing.writableEnded || site.closing.aborted;
  c.header('X-Accel-Buffering', 'no');
  return streamSSE(c, async (stream) => {
    site.traffic.streams++;
    try {
      for (let isFirst = true, spokeAt = 0; !stream.aborted && !hasLeft(); isFirst = false) {
        const { events, cursor, isReset, isLast } = batch;
        for (const { id, event } of events) await stream.writeSSE({ id, data: JSON.stringify(event) });
        const mark = isLast ? 'end' : isReset ? 'reset' : isFirst && 'ready';
        if (mark) await stream.writeSSE({ event: mark, id: cursor, data: '{}', retry: RECONNECT_MS });
        if (isLast) return;
        if (performance.now() - spokeAt > HEARTBEAT_MS) {
          await stream.write(':\n\n');
          spokeAt = performance.now();
        }
        await delay(FEED_POLL_MS);
        if (hasLeft()) return;
        batch = await read(cursor);
        if (!(await site.auth.isStillValid(credential))) return;
      }
    } catch (error) {
      if (!hasLeft()) logError(site.log, 'http.error', error, { path: c.req.path });
    } finally {
      site.traffic.streams--;
    }
  });
}
