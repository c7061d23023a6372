import { ENGINE } from '../../../core/access/actor.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import type { Database } from '../../../host/store/tables.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import type { ScheduleEvent, ScheduleState } from '../model/events.ts';
import { Timetable } from '../model/timetable.ts';
import { findSchedule, slotsReaching } from '../store.ts';

/** After a step back of up to this, no slot fires again. It covers a clock that was wrong by any time zone's offset. */
const SMALL_STEP_MS = 15 * 3_600_000;

/** Whether a schedule's next slot was worked out while the clock was far ahead of what it says now. */
export function isAheadOfClock(timetable: Timetable, next: number, now: number): boolean {
  return next > now + SMALL_STEP_MS && next > (timetable.after(now + SMALL_STEP_MS) ?? Infinity);
}

/** Gives a schedule the right next slot, if the one in the journal is wrong. Gives the event that did so. */
export async function realign(runtime: Runtime, state: ScheduleState): Promise<ScheduleEvent | undefined> {
  const { store, clock } = runtime;
  const { workflow, schedule } = state;
  if ((await corrections(store.db, state, clock.now())).length === 0) return undefined;
  return store.write(async (tx) => {
    await tx.lock(workflowStream(workflow));
    const events = await corrections(tx.db, (await findSchedule(tx.db, workflow, schedule)) ?? state, clock.now());
    await tx.append(
      workflowStream(workflow),
      events.map((event) => newEvent(runtime, ENGINE, event)),
    );
    return events[0];
  });
}

async function corrections(db: Database, state: ScheduleState, now: number): Promise<ScheduleEvent[]> {
  const { workflow, schedule, cron, timezone, next } = state;
  if (next === null) return [];
  const timetable = new Timetable(cron, timezone);
  if (!isAheadOfClock(timetable, next, now)) {
    // The line may have been read another way when its next slot was recorded.
    const slot = timetable.after(next - 1);
    return slot === next ? [] : [{ type: 'schedule.added', schedule, cron, timezone, next: slot }];
  }
  const rewound = { type: 'schedule.rewound', schedule, to: now, next: timetable.after(now) } as const;
  const [earliest] = await slotsReaching(db, workflow, schedule, now);
  if (!earliest || earliest.first > now) return [rewound];
  // These slots have really passed, so they keep an outcome.
  const passed = timetable.span(earliest.first, now);
  const reason = 'The clock was ahead.';
  return [rewound, { type: 'schedule.settled', schedule, next: rewound.next, ...passed, outcome: 'missed', reason }];
}
