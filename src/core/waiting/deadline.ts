import { type ClockReading, clockJump, endOfWait } from '../time/clock.ts';
import type { WaitStarted } from './events.ts';

/** The part of `wait.started` that decides when the wait is over. `at` is when it started. */
export type WaitTiming = Pick<WaitStarted, 'until' | 'isFixed' | 'boot'> & { at: number };

/**
 * When a wait is over, by the clock as it is now. A length of time stays the same length when the clock is set, and a
 * named time follows the clock.
 */
export function deadlineOf({ at, until, isFixed, boot }: WaitTiming, reading: ClockReading): number {
  if (until === null || isFixed) return until ?? Infinity;
  const jump = clockJump(boot, reading.boot);
  return jump === undefined ? endOfWait(at, until, reading.now) : until + jump;
}
