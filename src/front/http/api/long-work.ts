import { setTimeout as delay } from 'node:timers/promises';
import { logError } from '../../../runtime/feature/worker-loop.ts';
import { acceptJob, type RequestJob } from '../../../runtime/requests/accept.ts';
import type { Call } from './route.ts';

const WAIT_SECONDS = { usual: 10, least: 1, most: 3600 };

export const PREFER_HEADER = {
  Prefer: `\`wait=SECONDS\` sets how long the reply waits for the work to end. The default is ${WAIT_SECONDS.usual}.`,
};

/**
 * Runs a job. If it takes longer than the caller waits, it is recorded so that it survives a restart, and the response
 * is 202.
 */
export async function finishOrAccept<T>(call: Call, job: RequestJob<T>): Promise<T | undefined> {
  const { c, site, app } = call;
  const working = job.work(site.closing);
  const soon = await resultIfSoon(call, working);
  if (soon) return soon.value;
  const { ended } = await acceptJob(app, job, working, site.closing);
  finishBeforeClosing(
    call,
    ended.catch((error) => logError(site.log, 'http.error', error, { path: c.req.path })),
  );
  c.status(202);
  return undefined;
}

/** The result of some work, or null if the caller's wait ends first. The work continues either way. */
export function resultIfSoon<T>(call: Call, working: Promise<T>): Promise<{ value: T } | null> {
  const timeUp = delay(waitSeconds(call.c.req.header('Prefer')) * 1000, null, { ref: false });
  return Promise.race([finishBeforeClosing(call, working).then((value) => ({ value })), timeUp]);
}

/** Makes the server wait for some work before it closes. `site.closing` tells that work to stop. */
export function finishBeforeClosing<T>({ site }: Call, working: Promise<T>): Promise<T> {
  const over = working.catch(() => {}).finally(() => site.finishing.delete(over));
  site.finishing.add(over);
  return working;
}

/** The wait is never zero, because a request that is refused at once must not get a 202. */
function waitSeconds(prefer = ''): number {
  const { usual, least, most } = WAIT_SECONDS;
  const [, asked = usual] = /\bwait *= *"?(\d+)/i.exec(prefer) ?? [];
  return Math.min(Math.max(Number(asked), least), most);
}
