import { activeRuns } from '../../host/store/records/runs.ts';
import { POLL_MS, startLoop, type WorkerContext, type WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import { readQueues, whyQueued } from '../../runtime/runs/queue.ts';
import type { App } from '../app.ts';
import type { Runner } from './runner.ts';

/** Finds the runs that may need driving by looking in the store: those whose owner died, then the queue, oldest first. */
export function pickUpRuns(app: App, runner: Runner, worker: WorkerContext): WorkerLoop {
  return startLoop('pick_up', worker, async () => {
    const active = runner.hasRoom ? await activeRuns(app.store.db).execute() : [];
    if (active.length === 0) return POLL_MS;
    const queues = await readQueues(app, app.store);

    for (const run of active.sort((a, b) => Number(b.status === 'running') - Number(a.status === 'running'))) {
      if (!(await runner.needsDriver(run))) continue;
      // The claim would refuse it too, but by then it would have taken the place of a run that can go.
      if (await whyQueued(queues, run.id)) continue;
      void runner.offer(run.id);
      if (!runner.hasRoom) break;
    }
    return POLL_MS;
  });
}
