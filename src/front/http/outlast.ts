import { setTimeout as delay } from 'node:timers/promises';
import { logError } from '../../app/worker/duty.ts';
import type { Call } from './route.ts';

const PATIENCE_MS = 10_000;

/**
 * For work that may take longer than a request should. Gives its result or its refusal if that comes soon, or
 * with `wait`. Otherwise the status is 202, and the work goes on until it ends or the server closes.
 */
export async function outlast<T>(
  { c, site }: Call,
  work: (signal: AbortSignal) => Promise<T>,
  { wait = false }: { wait?: boolean | undefined } = {},
): Promise<T | undefined> {
  const working = work(site.closing);
  const over = working.catch(() => {}).finally(() => site.finishing.delete(over));
  site.finishing.add(over);
  if (wait) return working;
  const soon = await Promise.race([working.then((value) => ({ value })), delay(PATIENCE_MS, null, { ref: false })]);
  if (soon) return soon.value;
  working.catch((error) => logError(site.log, 'http.error', error, { path: c.req.path }));
  c.status(202);
  return undefined;
}
