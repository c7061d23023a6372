import { MIN_JUMP_MS } from '../../../core/time/clock.ts';
import type { Pause, SlotOutcome } from './events.ts';
import { TRIGGER_LIMITS } from './limits.ts';
import type { Schedule } from './schedule.ts';
import type { Timetable } from './timetable.ts';

/** A slot that is found within this of its time is on time. */
export const GRACE_MS = 60_000;

export interface Plan {
  /** The slots that start no run. They all come before those that do. */
  passed: SlotOutcome[];
  starts: number[];
}

interface Due {
  timetable: Timetable;
  /** The first slot that has no outcome. It is not later than `now`. */
  next: number;
  now: number;
  catchUp: Schedule['catchUp'];
  pauses: Pause[];
}

/** What becomes of every slot up to now. Nothing from before the end of a pause is caught up on. */
export function planSlots({ timetable, next: first, now, catchUp, pauses }: Due): Plan {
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
    // Such a time was recorded while the clock was ahead. A pause that has ended is over, and one that has not is on.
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
