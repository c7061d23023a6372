import type { Owners } from '../../host/store/backend.ts';
import type { StoreReader } from '../../host/store/store.ts';
import type { RunQueue } from '../../runtime/feature/feature.ts';
import type { ActiveRunRow } from './model/overlap.ts';
import { isPaused } from './model/pause.ts';
import { activeRunsWithTriggers, hasBeenTriggered } from './store/active-runs.ts';
import { listPauses } from './store/schedules.ts';

/**
 * Why a run must wait for the other active runs of its workflow, or undefined if it need not. A triggered run that
 * allows no overlap runs alone: it waits for any other run, and any other run waits for it.
 */
async function whyWaiting(
  run: ActiveRunRow,
  peers: ActiveRunRow[],
  { owners, paused }: { owners: Owners; paused: boolean },
): Promise<string | undefined> {
  const runsAlone = ({ overlap }: ActiveRunRow): boolean => overlap !== null && overlap !== 'allow';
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

/** The order that `overlap` and pauses impose on the active runs of one workflow, or of all. */
export async function readRunQueue(
  { db }: StoreReader,
  owners: Owners,
  workflow?: string,
): Promise<RunQueue | undefined> {
  if (workflow !== undefined && !(await hasBeenTriggered(db, workflow))) return undefined;
  const active = await activeRunsWithTriggers(db, workflow);
  if (active.every(({ overlap }) => overlap === null)) return undefined;
  const pauses = await listPauses(db, workflow);
  const byId = new Map(active.map((run) => [run.id, run]));
  const peers = new Map<string, ActiveRunRow[]>();
  for (const run of active) peers.get(run.workflow)?.push(run) ?? peers.set(run.workflow, [run]);
  const [first] = active;
  return {
    first: first?.status === 'queued' && first.overlap !== null ? first.id : undefined,
    async whyWaiting(id) {
      const run = byId.get(id);
      return run && whyWaiting(run, peers.get(run.workflow) ?? [], { owners, paused: isPaused(pauses, run.workflow) });
    },
  };
}
