import type { App } from '../app.ts';
import { reviewRuns } from '../pulse/review-runs.ts';
import { type Duty, type Shift, startDuty } from './duty.ts';

const EVERY_MS = 30_000;

/** Whoever carries a run on reviews it. This is for those that were killed in between. */
export function keepReviewing(app: App, shift: Shift): Duty {
  return startDuty('review', shift, async () => {
    await reviewRuns(app);
    return EVERY_MS;
  });
}
