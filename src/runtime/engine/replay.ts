import type { Recorded } from '../../core/journal/events.ts';
import { runStream } from '../../core/journal/streams.ts';
import { apply } from '../../core/next/apply.ts';
import type { EvidenceReader } from '../../core/next/context.ts';
import { initialState, type RunState } from '../../core/next/state.ts';
import { asPlanned, definitionOf } from '../../core/runs/preflight-events.ts';
import { unmask } from '../../host/evidence/masked-events.ts';
import { openSnapshot, type SavedDefinition, type Snapshot } from '../../host/project/workflows/snapshot.ts';
import { RecentlyUsed } from '../../host/recently-used.ts';
import type { Store } from '../../host/store/store.ts';
import type { Runtime } from '../runtime.ts';
import { relocateRun } from './relocate-run.ts';

/** A run's state after the first `seq` events of its stream. */
export interface Replayed {
  state: RunState;
  seq: number;
  snapshot: Snapshot;
  evidence: EvidenceReader;
}

/** The states of the runs that this process has parked, each with the hash of the last event in it. */
const parked = new WeakMap<Store, RecentlyUsed<Replayed & { hash: string }>>();
const PARKED_RUNS = 16;
const MAX_PARKED_EVENTS = 100_000;

export function replay(runtime: Runtime, stored: Recorded[], given: Snapshot | undefined): Replayed {
  const { events, evidence } = relocateRun(
    runtime,
    stored.map((event) => unmask(runtime.evidence, event)),
  );
  const created = asPlanned(events);
  const snapshot = given ?? openSnapshot(runtime, definitionOf(events));
  const state = initialState((snapshot.get(created.workflow) as SavedDefinition).workflow, created);
  for (const event of events) apply(state, event);
  return { state, seq: events.length, snapshot, evidence };
}

/**
 * Keeps the state of a run that has parked, so that a worker need not replay a long loop for each answer. This is only
 * a cache: a run that is not in it is replayed from the journal.
 */
export function keepParked({ store, evidence }: Runtime, replayed: Replayed & { hash: string }): void {
  const { state, seq } = replayed;
  const hasLoop = [...state.workflow.all.values()].some((step) => step.kind === 'group' && step.loop);
  // The values of a run whose project has moved depend on what is on the disk, so they are worked out afresh.
  if (!hasLoop || seq > MAX_PARKED_EVENTS || replayed.evidence !== evidence) return;
  const states = parked.get(store) ?? new RecentlyUsed(PARKED_RUNS);
  parked.set(store, states);
  states.set(state.created.run, replayed);
}

/** Takes a run's state out of the cache, and applies the events since. Undefined if the run must be replayed. */
export async function resumeParked({ store, evidence, project }: Runtime, run: string): Promise<Replayed | undefined> {
  const kept = parked.get(store)?.take(run);
  if (!kept || !(await store.hasLink(runStream(run), kept))) return undefined;
  const events = await store.events(runStream(run), kept.seq);
  const invalidatesState = (event: Recorded): boolean =>
    event.type === 'run.renamed' ||
    event.type === 'run.retried' ||
    (event.type === 'run.claimed' && event.root !== project.root);
  if (events.some(invalidatesState)) return undefined;
  for (const event of events) apply(kept.state, unmask(evidence, event));
  return { ...kept, seq: kept.seq + events.length };
}
