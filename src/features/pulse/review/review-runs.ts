import type { App } from '../../../app/app.ts';
import { CountersignError, messageOf } from '../../../core/errors.ts';
import { explainHostError } from '../../../host/explain-error.ts';
import { pendingReviews } from '../store/baselines.ts';

/**
 * Applies Pulse's rules to each run that has ended or parked since they were last applied. That is usually the
 * one that the caller has just carried on, and after a crash it is whichever was left. It never fails its caller.
 */
export async function reviewRuns(app: App): Promise<void> {
  for (const { run, workflow } of await pendingReviews(app.store.db)) {
    const { reviewRun, giveUpReview } = await import('./review-run.ts');
    try {
      await reviewRun(app, run, workflow);
    } catch (error) {
      // A full disk or a busy store will pass, and the review stays due.
      const willPass = !(error instanceof CountersignError) && explainHostError(error) !== undefined;
      if (willPass) return;
      app.warn(`Pulse could not review ${run}: ${messageOf(error)}`);
      await giveUpReview(app, run, workflow, messageOf(error)).catch(() => {});
    }
  }
}
