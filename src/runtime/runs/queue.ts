import { runStream } from '../../core/journal/streams.ts';
import { cancellationIn } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import type { StoreReader } from '../../host/store/store.ts';
import type { RunQueue } from '../feature/feature.ts';
import type { Runtime } from '../runtime.ts';

/** The queues that features maintain for the active runs of one workflow, or of all workflows. */
export async function readQueues(
  { features, owners }: Runtime,
  reader: StoreReader,
  workflow?: string,
): Promise<RunQueue[]> {
  const queues: (RunQueue | undefined)[] = [];
  for (const feature of features) queues.push(await feature.queue?.(reader, owners, workflow));
  return queues.filter((queue) => queue !== undefined);
}

export async function whyQueued(queues: RunQueue[], run: string): Promise<string | undefined> {
  for (const queue of queues) {
    const reason = await queue.whyWaiting(run);
    if (reason) return reason;
  }
  return undefined;
}

/** Why a run must stay in the queue for now, if it must. A run that is being cancelled never has to wait. */
export async function whyStillQueued(
  runtime: Runtime,
  reader: StoreReader,
  { id, workflow }: RunSummary,
): Promise<string | undefined> {
  const reason = await whyQueued(await readQueues(runtime, reader, workflow), id);
  return reason && !cancellationIn(await reader.events(runStream(id))) ? reason : undefined;
}
