import { CountersignError } from '../../../core/errors.ts';
import { truncate } from '../../../core/text/words.ts';
import { UNIT_MS } from '../../../core/time/duration.ts';
import { TRIGGER_LIMITS } from './limits.ts';
import type { Schedule } from './schedule.ts';
import { offsetAt, Timetable } from './timetable.ts';

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

/** Each end is a date or a time, and is included. Without `to`, the range ends now. */
export interface SlotRange {
  from: string;
  to?: string | undefined;
}

/** A schedule's past slots in a range, oldest first. It stops one past the limit, so that the caller can refuse. */
export function slotsIn({ cron, timezone }: Schedule, { from, to }: SlotRange, now: number): number[] {
  const timetable = new Timetable(cron, timezone);
  const end = Math.min(now, to === undefined ? now : readTime(to, timezone, 'end'));
  const slots: number[] = [];
  let slot = timetable.after(readTime(from, timezone, 'start') - 1);
  for (; slot !== null && slot <= end && slots.length <= TRIGGER_LIMITS.backfillSlots; slot = timetable.after(slot))
    slots.push(slot);
  return slots;
}

/** A date, or a time with no offset, is in the schedule's zone. A date stands for the whole of its day. */
function readTime(text: string, zone: string, side: 'start' | 'end'): number {
  const [, day, time, offset] = TIME.exec(text.trim()) ?? [];
  const written = Date.parse(`${day}T${time ?? '00:00'}${offset ?? 'Z'}`);
  // `Date` reads the 30th of February as a day in March.
  if (Number.isNaN(written) || !new Date(`${day}`).toISOString().startsWith(`${day}`)) {
    const hint = 'Write a date or a time, such as 2026-03-01, 2026-03-01T07:00 or 2026-03-01T07:00Z.';
    throw new CountersignError('usage', `"${truncate(text, 60)}" is not a date or a time.`, { hint });
  }
  if (offset) return written;
  const inZone = (local: number): number => local - offsetAt(zone, local - offsetAt(zone, local));
  return time === undefined && side === 'end' ? inZone(written + UNIT_MS.d) - 1 : inZone(written);
}
