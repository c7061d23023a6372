import { type ClockReading, clockJump, MIN_JUMP_MS } from '../time/clock.ts';
import type { Decision } from './decision.ts';
import { timerOf } from './decision.ts';
import type { DecisionEvent } from './decision-events.ts';

/**
 * The next event to record for a decision's timer, if any. A change of the system clock neither shortens nor extends
 * the timer.
 */
export function nextTimerEvent(decision: Decision, { now, boot }: ClockReading): DecisionEvent | undefined {
  const { id, status, deadline, presentations, boots = [] } = decision;
  const timer = timerOf(decision);
  if (status !== 'open' || !timer || deadline === null) return undefined;
  const fullTime = now + timer.afterMs;
  const jumpMs = clockJump(
    boots.find((known) => known.id === boot?.id),
    boot,
  );
  if (jumpMs) {
    const moved = presentations.length > 0 ? Math.min(deadline + jumpMs, fullTime) : fullTime;
    return { type: 'decision.timer_reset', decision: id, jumpMs, deadline: moved };
  }
  // A timer with more than its full time left shows that the clock was set back, even with no reading to compare.
  if (jumpMs === undefined && deadline - fullTime >= MIN_JUMP_MS)
    return { type: 'decision.timer_reset', decision: id, jumpMs: fullTime - deadline, deadline: fullTime };
  if (now >= deadline) return { type: 'decision.decided', decision: id, option: timer.option, note: null };
  return boot && jumpMs === undefined ? { type: 'decision.clock_read', decision: id, boot } : undefined;
}
