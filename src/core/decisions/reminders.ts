import { type ClockReading, clockJump, endOfWait } from '../time/clock.ts';
import type { Decision } from './decision.ts';

function hasReminders(decision: Decision): decision is Decision<'checkpoint'> & { remindMs: number } {
  return decision.kind === 'checkpoint' && decision.remindMs !== undefined && decision.status === 'open';
}

/** When an open decision's notice is next repeated, if it has `remind` and nobody sets the clock. */
export function nextReminderAt(decision: Decision): number | undefined {
  return hasReminders(decision) ? (decision.remindedAt ?? decision.openedAt) + decision.remindMs : undefined;
}

/**
 * Whether a decision has waited for `share` of its `remind` since its last notice. Setting the clock back does not
 * lengthen the wait.
 */
export function isReminderDue(decision: Decision, { now, boot }: ClockReading, share = 1): boolean {
  if (!hasReminders(decision)) return false;
  const since = (decision.remindedAt ?? decision.openedAt) + Math.min(clockJump(decision.remindBoot, boot) ?? 0, 0);
  return endOfWait(since, since + decision.remindMs * share, now) <= now;
}
