import type { ScheduleEvent, ScheduleState } from './events.ts';
import type { Schedule } from './schedule.ts';
import { Timetable } from './timetable.ts';

/** The events that make the schedules in the journal match those in a workflow's file. */
export function scheduleChanges(known: ScheduleState[], schedules: Schedule[], now: number): ScheduleEvent[] {
  const removed = known
    .filter(({ schedule, next }) => next !== null && !schedules.some(({ key }) => key === schedule))
    .map(({ schedule }): ScheduleEvent => ({ type: 'schedule.removed', schedule }));
  const added = schedules.flatMap(({ key, cron, timezone }): ScheduleEvent[] => {
    const before = known.find(({ schedule }) => schedule === key);
    if (before && before.next !== null) return [];
    // A new schedule does not catch up on the past, and one that is added again repeats no slot.
    const next = new Timetable(cron, timezone).after(Math.max(now, before?.through ?? now));
    return next === null ? [] : [{ type: 'schedule.added', schedule: key, cron, timezone, next }];
  });
  return [...removed, ...added];
}
