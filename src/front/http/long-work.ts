import { setTimeout as delay } from 'node:timers/promises';
import { logError } from '../../app/worker/duty.ts';
import type { Call } from './route.ts';

const WAIT_SECONDS = { usual: 10, least: 1, most: 3600 };

export const PREFER_HEADER = {
  Prefer: `\`wait=SECONDS\` sets how long the reply waits for the work to end. The default is ${WAIT_SECONDS.usual}.`,
};

/**
 * For work that may take longer than a request should. Gives its result or its refusal if that comes soon, or
 * with `wait`. Otherwise the status is 202, and the work goes on until it ends or the server closes.
 */
export async function finishOrAccept<T>(
  { c, site }: Call,
  work: (signal: AbortSignal) => Promise<T>,
  { wait = false }: { wait?: boolean | undefined } = {},
): Promise<T | undefined> {
  const working = work(site.closing);
  const over = working.catch(() => {}).finally(() => site.finishing.delete(over));
  site.finishing.add(over);
  if (wait) return working;
  const timeUp = delay(waitSeconds(c.req.header('Prefer')) * 1000, null, { ref: false });
  const soon = await Promise.race([working.then((value) => ({ value })), timeUp]);
  if (soon) return soon.value;
  working.catch((error) => logError(site.log, 'http.error', error, { path: c.req.path }));
  c.status(202);
  return undefined;
}

/** Never none, since a request that is refused at once must not be told that it was accepted. */
function waitSeconds(prefer = ''): number {
  const { usual, least, most } = WAIT_SECONDS;
  const [, asked = usual] = /\bwait *= *"?(\d+)/i.exec(prefer) ?? [];
  return Math.min(Math.max(Number(asked), least), most);
}
