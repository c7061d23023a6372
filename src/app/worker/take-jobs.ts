import { ORDINARY_RUN } from '../../core/runs/purpose.ts';
import type { RunStatus } from '../../core/runs/run-events.ts';
import type { Queue } from '../../host/store/backend.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import { logError, startLoop, type WorkerContext, type WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import type { App } from '../app.ts';
import { sharedFolder } from '../doctor/shared-folder.ts';
import type { Runner } from './runner.ts';

const SWEEP_MS = 2000;

interface Intake {
  limit: number;
  /** Resolves when the worker has started, or has failed to. */
  startedUp: Promise<void>;
}

/** Takes runs as a shared store's queue hands them out. Refuses to start on a machine that lacks their files. */
export async function takeJobs(
  app: App,
  queue: Queue,
  runner: Runner,
  { limit, startedUp }: Intake,
  worker: WorkerContext,
): Promise<WorkerLoop> {
  const { fault } = await sharedFolder(app);
  if (fault) throw fault;
  const onError = (error: unknown): void => logError(worker.log, 'queue.error', error);
  const take = async (run: string, onPlaceFreed: () => void): Promise<void> => {
    // A job that was put back meanwhile would lose its place to newer ones.
    await startedUp;
    if ((await runner.offer(run, onPlaceFreed)) === 'later') await queue.remind(run);
  };
  // A run that only queues for an agent gives its job up too. If this process then dies or freezes, the sweep finds it.
  const { done } = await queue.work(
    { limit, signal: worker.signal, onError },
    (run) => new Promise((finish, fail) => take(run, finish).then(finish, fail)),
  );

  // No job stands behind a run whose command line was killed, nor behind one that was moved or restored here.
  let isFirst = true;
  const sweep = startLoop('sweep', worker, async () => {
    const status: RunStatus[] = ['running', 'queued'];
    for (const run of await listRuns(app.store.db, { status, purpose: ORDINARY_RUN })) {
      const mayLackJob = run.parent === null && (isFirst || run.owner !== null);
      if (mayLackJob && (await runner.needsDriver(run))) await queue.remind(run.id);
    }
    isFirst = false;
    return SWEEP_MS;
  });
  return { nudge: () => {}, done: Promise.all([done.catch(onError), sweep.done]).then(() => {}) };
}
