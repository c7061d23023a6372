import { memoize } from '../../core/memoize.ts';
import type { Visit } from '../../core/next/state.ts';
import { mayReview } from '../../core/workflow/step-kinds.ts';
import { mayHaveCheckouts } from '../checkout/lifetime.ts';
import type { ActiveRun } from '../engine/active-run.ts';

const hasReviews = memoize((snapshot: ActiveRun['snapshot']): boolean =>
  [...snapshot.values()].some(({ workflow }) => mayReview(workflow)),
);

/** Whether the rules about reviewed content can apply to a run, or to any run in its family. */
function mayReviewContent({ snapshot, parent }: ActiveRun): boolean {
  return hasReviews(snapshot) || parent !== undefined;
}

/**
 * Applies the rules about reviewed content to a script, a turn or a child run that is about to start. False if it may
 * not start now: it has been skipped, a gate is being asked again, or a check is being run again.
 */
export async function mayStart(run: ActiveRun, visit: Visit): Promise<boolean> {
  return !mayReviewContent(run) || (await import('./apply-rules.ts')).applyBefore(run, visit);
}

/**
 * Records what a step did to reviewed content. Call this before recording the step's end, so that a crash cannot lose
 * it.
 */
export async function recordEffects(run: ActiveRun, visit: Visit): Promise<void> {
  if (mayReviewContent(run)) await (await import('./apply-rules.ts')).applyAfter(run, visit);
  if (mayHaveCheckouts(run)) await (await import('../checkout/changed.ts')).recordChanged(run, visit);
}
