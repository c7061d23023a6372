import { MIN_JUMP_MS } from '../../../core/time/clock.ts';
import type { SlotOutcome } from './events.ts';
import { TRIGGER_LIMITS } from './limits.ts';
import type { Pause } from './pause.ts';
import type { Schedule } from './schedule.ts';
import type { Timetable } from './timetable.ts';

/** A slot counts as on time if a scheduler sees it within this long. */
export const GRACE_MS = 60_000;

export interface SlotPlan {
  /** The slots that are missed or skipped. They all come before those that start a run. */
  passed: SlotOutcome[];
  starts: number[];
}

interface DueSlots {
  timetable: Timetable;
  /** The first slot that has no outcome. It is not later than `now`. */
  next: number;
  now: number;
  catchUp: Schedule['catchUp'];
  pauses: Pause[];
}

/** Decides what happens to every slot up to now. A slot from before the end of a pause is never caught up on. */
export function planSlots({ timetable, next: first, now, catchUp, pauses }: DueSlots): SlotPlan {
  const passed: SlotOutcome[] = [];
  let next: number | null = first;
  const pass = (until: number, outcome: 'missed' | 'skipped', reason: string): void => {
    if (next === null || next > Math.min(until, now)) return;
    const span = timetable.span(next, Math.min(until, now));
    passed.push({ ...span, outcome, reason });
    next = timetable.after(span.last);
  };
  const miss = (until: number): void => pass(until, 'missed', 'No scheduler was running.');

  for (const { beganAt, endedAt } of pauses.toSorted((a, b) => a.beganAt - b.beganAt)) {
    // A time in the future was recorded while the clock was ahead. Such a pause is taken to be over if it has an end,
    // and to be in force if it has none.
    const isAhead = (time: number): boolean => time > now + MIN_JUMP_MS;
    if (endedAt !== null && isAhead(endedAt)) continue;
    if (!isAhead(beganAt)) miss(beganAt - 1);
    pass(endedAt ?? now, 'skipped', 'It was paused.');
  }
  if (next === null || next > now) return { passed, starts: [] };
  const starts = timetable
    .latest(next, now, catchUp === 'all' ? TRIGGER_LIMITS.queuedSlots : 1)
    .filter((slot) => catchUp !== 'none' || now - slot <= GRACE_MS);
  miss((starts[0] ?? Infinity) - 1);
  return { passed, starts };
}

/**
 * If the clock is set back by no more than this, a schedule waits for its next slot. It covers a clock that was wrong
 * by any time zone's offset.
 */
const SMALL_STEP_MS = 15 * 3_600_000;

/** Whether a schedule's next slot was worked out while the clock was far ahead of what it says now. */
export function isAheadOfClock(timetable: Timetable, next: number, now: number): boolean {
  return next > now + SMALL_STEP_MS && next > (timetable.after(now + SMALL_STEP_MS) ?? Infinity);
}
