import { whyWaiting } from '../../features/triggers/overlap.ts';
import { isPaused, listPauses } from '../../features/triggers/store.ts';
import { activeRuns, type RunInLine } from '../../host/store/records/runs.ts';
import { POLL_MS, startLoop, type WorkerContext, type WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import type { App } from '../app.ts';
import type { Runner } from './runner.ts';

/** Finds the runs that may need driving by looking in the store: those whose owner died, then the queue, oldest first. */
export function pickUpRuns({ store, owners }: App, runner: Runner, worker: WorkerContext): WorkerLoop {
  return startLoop('pick_up', worker, async () => {
    const active = runner.hasRoom ? await activeRuns(store.db) : [];
    if (active.length === 0) return POLL_MS;
    const pauses = await listPauses(store.db);
    const byWorkflow = new Map<string, RunInLine[]>();
    for (const run of active) byWorkflow.get(run.workflow)?.push(run) ?? byWorkflow.set(run.workflow, [run]);

    for (const run of active.sort((a, b) => Number(b.status === 'running') - Number(a.status === 'running'))) {
      if (!runner.hasRoom) break;
      if (!(await runner.isUnattended(run))) continue;
      // The claim would refuse it too, but by then it would have taken the place of a run that can go.
      const paused = isPaused(pauses, run.workflow);
      if (!(await whyWaiting(run, byWorkflow.get(run.workflow) ?? [], { owners, paused }))) void runner.offer(run.id);
    }
    return POLL_MS;
  });
}
