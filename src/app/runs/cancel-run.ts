import { setTimeout as delay } from 'node:timers/promises';
import { type Actor, describeActor } from '../../core/access/actor.ts';
import { refusal } from '../../core/errors.ts';
import { runStream } from '../../core/journal/streams.ts';
import { hasReachedCleanup, isEnded } from '../../core/runs/run-events.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import { WATCH_MS } from '../../runtime/engine/active-run.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import { requestCancel } from '../../runtime/runs/request-change.ts';
import type { App } from '../app.ts';
import { advance, type ContinueOptions } from './continue-run.ts';

/** How long to wait for another process to end the run, which includes its `finally` steps. */
const TIMEOUT_MS = 30_000;

type EndOptions = Omit<ContinueOptions, 'waitFor'>;

export async function cancelRun(
  app: App,
  id: string,
  by: Actor,
  { force = false, ...options }: EndOptions & { force?: boolean } = {},
): Promise<void> {
  await askToCancel(app, id, by, force);
  await finishCancelling(app, id, options);
}

/** Records that a run is to end, or refuses. Its `finally` steps run to their end, unless it is forced. */
export async function askToCancel(app: App, id: string, by: Actor, force = false): Promise<void> {
  const cancellation = { status: 'cancelled', reason: `Cancelled by ${describeActor(by)}.`, force, by } as const;
  const isAsked = await requestCancel(app, id, cancellation);
  const { status, root } = await readRun(app.store, id);
  if (!isAsked && status !== 'cancelled') throw refusal('ended', `${id} has already ended as ${status}.`);
  if (!isAsked || !force) return;
  // A parent waits for its children's `finally` steps, and it may be one of those that hangs.
  const family = await listRuns(app.store.db, { root });
  const forced = new Set([id]);
  for (const parent of forced) for (const run of family) if (run.parent === parent) forced.add(run.id);
  for (const child of [...forced].slice(1)) await requestCancel(app, child, cancellation);
}

/** Whether someone has cancelled a run, and it now waits only for its own `finally` steps. */
export async function isCleaningUpAfterCancel({ store }: App, id: string): Promise<boolean> {
  const events = await store.events(runStream(id));
  const sinceRetry = events.slice(events.findLastIndex(({ type }) => type === 'run.retried') + 1);
  return (
    hasReachedCleanup(sinceRetry) &&
    sinceRetry.some(
      ({ type, actor }) => type === 'run.cancel_requested' && actor.kind !== 'engine' && actor.kind !== 'timer',
    )
  );
}

/** Waits for a cancelled run's owner to end it. If the run has no owner, this process ends it. */
export async function finishCancelling(app: App, id: string, options: EndOptions): Promise<void> {
  const began = performance.now();
  while ((await advance(app, id, { ...options, waitFor: 'nothing' })) === 'owned_elsewhere') {
    const isOver = isEnded((await readRun(app.store, id)).status);
    if (isOver || options.signal?.aborted || performance.now() - began > TIMEOUT_MS) return;
    await delay(WATCH_MS);
  }
}
