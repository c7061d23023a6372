import type { Database } from '../../../host/store/tables.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { ScheduleEvent, ScheduleState } from '../model/events.ts';
import { isAheadOfClock } from '../model/slot-plan.ts';
import { Timetable } from '../model/timetable.ts';
import { findSchedule, slotsEndingAfter, startedSlots } from '../store/schedules.ts';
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
  const ahead = await slotsEndingAfter(db, workflow, schedule, now);
  const started = new Set(ahead.filter(({ outcome }) => outcome === 'started').map(({ first }) => first));
  let unused = timetable.after(now);
  while (unused !== null && started.has(unused)) unused = timetable.after(unused);
  if (unused === next) return [];
  const rewound = { type: 'schedule.rewound', schedule, to: now, next: unused, keepsStarted: true } as const;
  const [earliest] = ahead;
  if (!earliest || earliest.first > now) return [rewound];
  // These slots have really passed, so they keep an outcome.
  const passed = timetable.span(earliest.first, now);
  const reason = 'The clock was ahead.';
  return [rewound, { type: 'schedule.settled', schedule, next: rewound.next, ...passed, outcome: 'missed', reason }];
}

/**
 * Moves a schedule past the due slots that already started a run before the clock was set back. The slots between them
 * are missed. Returns false if there are none.
 */
export async function passStartedSlots(
  runtime: Runtime,
  state: ScheduleState & { next: number },
  now: number,
): Promise<boolean> {
  const { workflow, schedule, cron, timezone } = state;
  const started = await startedSlots(runtime.store.db, state, state.next, now);
  if (started.length === 0) return false;
  const timetable = new Timetable(cron, timezone);
  const events: ScheduleEvent[] = [];
  let next: number | null = state.next;
  for (const slot of started) {
    if (next !== null && next < slot) {
      const missed = {
        ...timetable.span(next, slot - 1),
        outcome: 'missed',
        reason: 'The clock was changed.',
      } as const;
      events.push({ type: 'schedule.settled', schedule, next: slot, ...missed });
    }
    next = timetable.after(slot);
  }
  events.push({ type: 'schedule.added', schedule, cron, timezone, next });
  // Another scheduler may have moved the schedule on meanwhile.
  await updateSchedules(runtime, workflow, async (db) =>
    (await findSchedule(db, workflow, schedule))?.next === state.next ? events : [],
  );
  return true;
}
