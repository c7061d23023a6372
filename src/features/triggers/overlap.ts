import { runStream } from '../../core/journal/streams.ts';
import { cancellationIn } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import type { Owners } from '../../host/store/backend.ts';
import { activeRuns, type RunInLine } from '../../host/store/records/runs.ts';
import type { Reader } from '../../host/store/store.ts';
import { hasSlots, isPaused, listPauses } from './store.ts';

/**
 * What a run must wait for, in words, among the active runs of its workflow. A scheduled run that allows no overlap
 * runs alone: it waits for any other, and any other that is taken up waits for it.
 */
export async function whyWaiting(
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

/** Why a run may not be taken up now, if it may not. One that is asked to end waits for nothing. */
export async function whyHeld(
  reader: Reader,
  owners: Owners,
  { id, workflow }: RunSummary,
): Promise<string | undefined> {
  if (!(await hasSlots(reader.db, workflow))) return undefined;
  const peers = await activeRuns(reader.db, workflow);
  const run = peers.find((peer) => peer.id === id);
  if (!run || peers.every(({ overlap }) => overlap === null)) return undefined;
  const paused = isPaused(await listPauses(reader.db, workflow), workflow);
  const reason = await whyWaiting(run, peers, { owners, paused });
  return reason && !cancellationIn(await reader.events(runStream(id))) ? reason : undefined;
}
