import { ENGINE } from '../../core/access/actor.ts';
import type { Event, Recorded } from '../../core/journal/events.ts';
import { runStream } from '../../core/journal/streams.ts';
import { cancellationIn } from '../../core/runs/run-events.ts';
import { WATCH_MS } from '../engine/active-run.ts';
import { appendToRun } from '../engine/append.ts';
import { lockWithWorkflow, readRun } from '../engine/ownership.ts';
import { newEvent, type Runtime } from '../runtime.ts';

/** A signal that aborts with the caller's, or when someone asks to cancel a run that has not begun. */
export function watchForCancel(
  { store }: Runtime,
  run: string,
  known: Recorded[],
  outer: AbortSignal | undefined,
): { signal: AbortSignal; stop(): void } {
  const controller = new AbortController();
  const abort = (): void => controller.abort(outer?.reason ?? 'a request to cancel');
  const look = async (): Promise<void> => {
    const fresh = await store.events(runStream(run), known.length);
    if (fresh.some(({ type }) => type === 'run.cancel_requested' || type === 'run.claimed')) abort();
  };
  // Errors are ignored here, because an unreadable store also fails the preflight itself, which reports the cause.
  const timer = setInterval(() => look().catch(() => {}), WATCH_MS);
  outer?.addEventListener('abort', abort);
  if (outer?.aborted || cancellationIn(known)) abort();
  const stop = (): void => {
    clearInterval(timer);
    outer?.removeEventListener('abort', abort);
  };
  return { signal: controller.signal, stop };
}

/**
 * Records events in a run that this process owns but is not yet driving. If another process has taken the run, or
 * someone has cancelled it, the events are dropped and that result is returned. A run that ends here runs no `finally`
 * step.
 */
export async function recordBeforeBeginning(
  runtime: Runtime,
  run: string,
  events: Event[],
): Promise<'ended' | 'owned_elsewhere' | undefined> {
  const self = await runtime.owners.self();
  return runtime.store.write(async (tx) => {
    const { workflow, purpose } = await readRun(tx, run);
    await lockWithWorkflow(tx, { workflow, id: run });
    if ((await readRun(tx, run)).owner !== self) return 'owned_elsewhere';

    const cancel = cancellationIn(await tx.events(runStream(run)));
    const written: Event[] = cancel ? [{ type: 'run.finished', status: cancel.status, error: cancel.reason }] : events;
    await appendToRun(
      runtime,
      tx,
      { run, workflow, purpose },
      written.map((event) => newEvent(runtime, ENGINE, event)),
    );
    return cancel && 'ended';
  });
}
