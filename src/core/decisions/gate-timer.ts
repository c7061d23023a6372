import { type ClockReading, clockJump, MIN_JUMP_MS } from '../time/clock.ts';
import type { Decision } from './decision.ts';
import { timerOf } from './decision.ts';
import type { DecisionEvent } from './decision-events.ts';

/**
 * The next event to record for a decision's timer, if any. A change of the system clock neither shortens nor extends
 * the timer.
 */
export function nextTimerEvent(decision: Decision, { now, boot }: ClockReading): DecisionEvent | undefined {
  const { id, status, deadline, presentations, boots = [], behind } = decision;
  const timer = timerOf(decision);
  if (status !== 'open' || !timer || deadline === null) return undefined;
  const fullTime = now + timer.afterMs;
  const jumpMs = clockJump(
    boots.find((known) => known.id === boot?.id),
    boot,
  );
  const reset = (jumpMs: number, moved: number): DecisionEvent => {
    const known = behind ?? (jumpMs < 0 ? { hadShown: now - jumpMs, deadline } : undefined);
    const isStillBehind = known !== undefined && now < known.hadShown;
    return {
      type: 'decision.timer_reset',
      decision: id,
      jumpMs,
      deadline: moved,
      ...(isStillBehind && { behind: known }),
    };
  };
  if (jumpMs) return reset(jumpMs, presentations.length > 0 ? Math.min(deadline + jumpMs, fullTime) : fullTime);
  if (jumpMs === undefined) {
    // A timer with more than its full time left shows that the clock was set back, even with no reading to compare.
    if (deadline - fullTime >= MIN_JUMP_MS) return reset(fullTime - deadline, fullTime);
    // The deadline comes from a clock that was too early and has now caught up, so the difference is not downtime.
    if (behind && now >= behind.hadShown) return reset(0, Math.min(behind.deadline ?? fullTime, fullTime));
  }
  if (now >= deadline) return { type: 'decision.decided', decision: id, option: timer.option, note: null };
  return boot && jumpMs === undefined ? { type: 'decision.clock_read', decision: id, boot } : undefined;
}
