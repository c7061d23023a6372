import type { Database } from '../../../host/store/tables.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { ScheduleEvent, ScheduleState } from '../model/events.ts';
import { isAheadOfClock } from '../model/slot-plan.ts';
import { Timetable } from '../model/timetable.ts';
import { findSchedule, slotsEndingAfter } from '../store/schedules.ts';
import { updateSchedules } from './update-schedules.ts';

/**
 * Corrects a schedule's next slot if the one in the journal is wrong, as it is after the clock has been set back.
 * Returns the event that did so.
 */
export async function correctNextSlot(runtime: Runtime, state: ScheduleState): Promise<ScheduleEvent | undefined> {
  const { workflow, schedule } = state;
  const current = async (db: Database): Promise<ScheduleState> => (await findSchedule(db, workflow, schedule)) ?? state;
  const [first] = await updateSchedules(runtime, workflow, async (db) =>
    corrections(db, await current(db), runtime.clock.now()),
  );
  return first;
}

async function corrections(db: Database, state: ScheduleState, now: number): Promise<ScheduleEvent[]> {
  const { workflow, schedule, cron, timezone, next } = state;
  if (next === null) return [];
  const timetable = new Timetable(cron, timezone);
  if (!isAheadOfClock(timetable, next, now)) {
    // An earlier release, or older time zone data, may have read the cron line differently when it recorded the next
    // slot.
    const slot = timetable.after(next - 1);
    return slot === next ? [] : [{ type: 'schedule.added', schedule, cron, timezone, next: slot }];
  }
  const rewound = { type: 'schedule.rewound', schedule, to: now, next: timetable.after(now) } as const;
  const [earliest] = await slotsEndingAfter(db, workflow, schedule, now);
  if (!earliest || earliest.first > now) return [rewound];
  // These slots have really passed, so they keep an outcome.
  const passed = timetable.span(earliest.first, now);
  const reason = 'The clock was ahead.';
  return [rewound, { type: 'schedule.settled', schedule, next: rewound.next, ...passed, outcome: 'missed', reason }];
}
