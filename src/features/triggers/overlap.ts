import type { Owners } from '../../host/store/backend.ts';
import type { StoreReader } from '../../host/store/store.ts';
import type { RunQueue } from '../../runtime/feature/feature.ts';
import { hasSlots, isPaused, listPauses, type RunInLine, runsInLine } from './store.ts';

/**
 * What a run must wait for, in words, among the active runs of its workflow. A scheduled run that allows no overlap
 * runs alone: it waits for any other, and any other that is taken up waits for it.
 */
async function whyWaiting(
  run: RunInLine,
  peers: RunInLine[],
  { owners, paused }: { owners: Owners; paused: boolean },
): Promise<string | undefined> {
  const runsAlone = ({ overlap }: RunInLine): boolean => overlap !== null && overlap !== 'allow';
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

/** The order that schedules impose on the active runs of one workflow, or of all. */
export async function readOverlaps(
  { db }: StoreReader,
  owners: Owners,
  workflow?: string,
): Promise<RunQueue | undefined> {
  if (workflow !== undefined && !(await hasSlots(db, workflow))) return undefined;
  const active = await runsInLine(db, workflow);
  if (active.every(({ overlap }) => overlap === null)) return undefined;
  const pauses = await listPauses(db, workflow);
  const byId = new Map(active.map((run) => [run.id, run]));
  const peers = new Map<string, RunInLine[]>();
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
