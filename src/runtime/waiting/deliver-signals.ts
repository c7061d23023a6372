import { ENGINE } from '../../core/access/actor.ts';
import type { Recorded } from '../../core/journal/events.ts';
import { runStream } from '../../core/journal/streams.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { readClock } from '../../core/time/clock.ts';
import type { SignalReceived } from '../../core/waiting/events.ts';
import { matchSignals } from '../../core/waiting/signal-matching.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import { keptSignals, openWaits } from '../../host/store/records/waits.ts';
import type { Writer } from '../../host/store/store.ts';
import { appendFromOutside, lockFamily } from '../runs/request-change.ts';
import { newEvent, type Runtime } from '../runtime.ts';

/**
 * Gives the signals that a top-level run and its descendants have kept to the waits that are open for them. Returns the
 * ids of the signals that were taken.
 */
export async function deliverSignals(runtime: Runtime, tx: Writer, root: string): Promise<string[]> {
  await tx.lock(runStream(root));
  const signals = await keptSignals(tx.db, root);
  if (signals.length === 0) return [];
  const family = await listRuns(tx.db, { root });
  // A child's owner writes under the child's lock alone. Without these locks, a wait could time out as it is being served.
  for (const run of new Set((await openWaits(tx.db, root)).map((wait) => wait.run))) await lockFamily(tx, run);
  const pairs = matchSignals(await openWaits(tx.db, root), signals, lineageIn(family), readClock(runtime.clock));
  for (const [{ run, path }, kept] of pairs) {
    const [received] = await tx.events(runStream(kept.run), kept.seq - 1, 1);
    const { signal, actor: sender, data, unmasked } = received as Recorded<SignalReceived>;
    const delivered = newEvent(runtime, ENGINE, { type: 'signal.delivered', path, signal, sender, data });
    await appendFromOutside(runtime, tx, run, [{ ...delivered, ...(unmasked && { unmasked }) }]);
  }
  return pairs.map(([, { id }]) => id);
}

/** Returns a function that gives the ids of a run and of its ancestors. */
export function lineageIn(family: RunSummary[]): (run: string) => string[] {
  const parents = new Map(family.map(({ id, parent }) => [id, parent]));
  const lineage = (run: string | null | undefined): string[] => (run ? [run, ...lineage(parents.get(run))] : []);
  return lineage;
}
