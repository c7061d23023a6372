import { startLoop, type WorkerContext, type WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { validSettings } from '../../runtime/settings.ts';
import { reviewRuns } from './operations/review/review-runs.ts';

const RULES_EVERY_MS = 30_000;
const REVIEWERS_EVERY_MS = 2000;
/** What another process has left undone is found within this time. */
const LONGEST_WAIT_MS = 300_000;

/** Reviews the runs whose process was killed between the end of the run and its review. */
export function keepReviewing(runtime: Runtime, worker: WorkerContext): WorkerLoop {
  return startLoop('review', worker, async () => {
    await reviewRuns(runtime);
    return RULES_EVERY_MS;
  });
}

/**
 * Calls the agent reviewers that no run triggers: those that are due by time, and those that a dead process left
 * unfinished.
 */
export function callReviewers(runtime: Runtime, worker: WorkerContext): WorkerLoop {
  const nextLook = new Map<string, number>();
  return startLoop('reviewers', worker, async () => {
    const settings = validSettings(runtime)?.pulse;
    if (!settings) return REVIEWERS_EVERY_MS;
    const { consult } = await import('./reviewers/consult.ts');
    for (const workflow of runtime.project.workflowNames()) {
      const now = runtime.clock.now();
      const wait = (nextLook.get(workflow) ?? now) - now;
      // A wait longer than any that is set here means that the clock has gone back.
      if (worker.signal.aborted || (wait > 0 && wait <= LONGEST_WAIT_MS)) continue;
      // Set first, so that a workflow whose review throws does not keep the others waiting.
      nextLook.set(workflow, now + LONGEST_WAIT_MS);
      nextLook.set(
        workflow,
        Math.min(now + LONGEST_WAIT_MS, await consult(runtime, workflow, settings, worker.signal)),
      );
    }
    return REVIEWERS_EVERY_MS;
  });
}
