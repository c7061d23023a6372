import { type Actor, ENGINE } from '../../core/access/actor.ts';
import type { Event, Recorded } from '../../core/journal/events.ts';
import { runStream } from '../../core/journal/streams.ts';
import {
  type CancelRequested,
  endsCleanup,
  hasReachedCleanup,
  isEnded,
  type RunCreated,
} from '../../core/runs/run-events.ts';
import { listDecisions } from '../../host/store/records/decisions.ts';
import { findRun } from '../../host/store/records/runs.ts';
import type { Writer } from '../../host/store/store.ts';
import { newEvent, type Runtime } from '../runtime.ts';

/** Locks the streams of a run's ancestors from the top down, and then the run's own. */
export async function lockFamily(tx: Writer, run: string): Promise<RunCreated['ancestors']> {
  const [created] = (await findRun(tx.db, run))?.parent ? await tx.events(runStream(run), 0, 1) : [];
  const ancestors = created?.type === 'run.created' ? created.ancestors : [];
  for (const above of [...ancestors, { run }]) await tx.lock(runStream(above.run));
  return ancestors;
}

/** Appends to the stream of a run that this process need not own, and wakes the ancestors that wait for it. */
export async function appendFromOutside(runtime: Runtime, tx: Writer, run: string, events: Recorded[]): Promise<void> {
  for (const { run: above, path } of await lockFamily(tx, run)) {
    await tx.append(runStream(above), [newEvent(runtime, ENGINE, { type: 'child.moved', path })]);
  }
  await tx.append(runStream(run), events);
}

interface Cancellation extends Omit<CancelRequested, 'type'> {
  by: Actor;
  /** A condition that is checked while the run's stream is locked. */
  onlyIf?: (tx: Writer) => Promise<boolean>;
}

/**
 * Asks a run to end, and withdraws its questions so that no answer is accepted and then ignored. Only the run's owner
 * records the end, once its processes have exited. Returns false if the run had already ended.
 */
export function requestCancel(runtime: Runtime, run: string, cancellation: Cancellation): Promise<boolean> {
  return runtime.store.write((tx) => requestCancelIn(runtime, tx, run, cancellation));
}

export async function requestCancelIn(
  runtime: Runtime,
  tx: Writer,
  run: string,
  { by, onlyIf, ...asked }: Cancellation,
): Promise<boolean> {
  await lockFamily(tx, run);
  const summary = await findRun(tx.db, run);
  if (!summary || isEnded(summary.status) || (await onlyIf?.(tx)) === false) return false;
  const open = await listDecisions(tx.db, { run, status: 'open' });
  const request = { type: 'run.cancel_requested', ...asked } as const;
  // A `finally` step that is left to finish still needs its answer.
  const areNeeded =
    open.length > 0 &&
    hasReachedCleanup(await tx.events(runStream(run))) &&
    !endsCleanup(newEvent(runtime, by, request), true);
  const events: Event[] = [
    request,
    ...open
      .filter(({ path }) => path !== null && !areNeeded)
      .map(({ id }) => ({ type: 'decision.withdrawn', decision: id, reason: asked.reason }) as const),
  ];
  await appendFromOutside(
    runtime,
    tx,
    run,
    events.map((event) => newEvent(runtime, by, event)),
  );
  return true;
}
