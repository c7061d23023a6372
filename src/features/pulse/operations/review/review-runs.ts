import { CountersignError, messageOf } from '../../../../core/errors.ts';
import { explainHostError } from '../../../../host/explain-error.ts';
import type { Runtime } from '../../../../runtime/runtime.ts';
import { pendingReviews } from '../../store/baselines.ts';

/**
 * Applies Pulse's rules to each run that has ended or parked since they were last applied. That is usually the
 * one that the caller has just carried on, and after a crash it is whichever was left. It never fails its caller.
 */
export async function reviewRuns(runtime: Runtime): Promise<void> {
  for (const { run, workflow } of await pendingReviews(runtime.store.db)) {
    const { reviewRun, giveUpReview } = await import('./review-run.ts');
    try {
      await reviewRun(runtime, run, workflow);
    } catch (error) {
      // A full disk or a busy store will pass, and the review stays due.
      const willPass = !(error instanceof CountersignError) && explainHostError(error) !== undefined;
      if (willPass) return;
      runtime.warn(`Pulse could not review ${run}: ${messageOf(error)}`);
      await giveUpReview(runtime, run, workflow, messageOf(error)).catch(() => {});
    }
  }
}
