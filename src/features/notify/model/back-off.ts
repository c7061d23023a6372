import type { TargetRow } from '../store.ts';
import type { Failure } from '../targets/send.ts';

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 300_000;
const LONGEST_RETRY_AFTER_MS = 86_400_000;

/** A target's state after another failure. The wait doubles each time, or follows Retry-After if that is longer. */
export function backOff({ failures }: TargetRow, { error, retryAfter = '' }: Failure, now: number): Partial<TargetRow> {
  const own = Math.min(FIRST_WAIT_MS * 2 ** failures, LONGEST_WAIT_MS);
  const asked = /^\s*\d+(\.\d+)?\s*$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - now;
  const wait = Math.max(own, Math.min(asked || 0, LONGEST_RETRY_AFTER_MS));
  return { failures: failures + 1, error, failedAt: now, retryAt: now + Math.ceil(wait) };
}

/** If the clock has been set back to before the failure, the wait is over. Otherwise it would be stretched. */
export function isBackingOff({ failedAt, retryAt }: TargetRow, now: number): boolean {
  return failedAt !== null && retryAt !== null && now >= failedAt && now < retryAt;
}
