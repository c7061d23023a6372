import type { Overlap } from '../core/definition/schedule.ts';
import type { RunSummary } from '../core/journal/run-summary.ts';
import { runStream } from '../core/journal/streams.ts';
import type { Owners } from '../host/store/backend.ts';
import { isPaused, listPauses } from '../host/store/schedules.ts';
import type { Reader } from '../host/store/store.ts';
import type { Database } from '../host/store/tables.ts';

/** A top run that can move. One that only waits is not active, so it overlaps nothing. */
export interface ActiveEntry extends RunSummary {
  /** Null unless a schedule started it. */
  overlap: Overlap | null;
  variant: string | null;
}

/** The active runs of one workflow, or of all. Oldest first. */
export function activeRuns(db: Database, workflow?: string): Promise<ActiveEntry[]> {
  return db
    .selectFrom('runs')
    .leftJoin('slots', 'slots.run', 'runs.id')
    .selectAll('runs')
    .select(['slots.overlap', 'slots.variant'])
    .where('runs.status', 'in', ['queued', 'running'])
    .where('runs.parent', 'is', null)
    .where('runs.purpose', '=', 'workflow')
    .$if(workflow !== undefined, (query) => query.where('runs.workflow', '=', workflow as string))
    .orderBy('runs.createdAt')
    .orderBy('runs.position')
    .execute();
}

/**
 * What a run must wait for, in words, among the active runs of its workflow. A scheduled run that allows no overlap
 * runs alone: it waits for any other, and any other that is taken up waits for it.
 */
export async function obstacle(
  run: ActiveEntry,
  peers: ActiveEntry[],
  { owners, paused }: { owners: Owners; paused: boolean },
): Promise<string | undefined> {
  const runsAlone = ({ overlap }: ActiveEntry): boolean => overlap !== null && overlap !== 'allow';
  const isUnstarted = run.overlap !== null && run.epoch === 0;
  if (isUnstarted && paused) return `${run.workflow} is paused`;
  for (const peer of peers) {
    if (peer.id === run.id || !(runsAlone(run) || runsAlone(peer))) continue;
    const isAhead = isUnstarted && runsAlone(run) && peer.position < run.position;
    if (isAhead || (peer.status === 'running' && (await owners.isAlive(peer.owner))))
      return `it is queued behind ${peer.id}`;
  }
  return undefined;
}

/** Why a run may not be taken up now, if it may not. One that is asked to end waits for nothing. */
export async function whyHeld(
  reader: Reader,
  owners: Owners,
  { id, workflow }: RunSummary,
): Promise<string | undefined> {
  const peers = await activeRuns(reader.db, workflow);
  const run = peers.find((peer) => peer.id === id);
  if (!run || peers.every(({ overlap }) => overlap === null)) return undefined;
  const paused = isPaused(await listPauses(reader.db, workflow), workflow);
  const reason = await obstacle(run, peers, { owners, paused });
  if (!reason) return undefined;
  const asked = (await reader.events(runStream(id))).findLast(
    ({ type }) => type === 'run.cancel_requested' || type === 'run.retried',
  );
  return asked?.type === 'run.cancel_requested' ? undefined : reason;
}
