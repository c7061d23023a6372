import { ENGINE } from '../../../core/access/actor.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import type { ScheduleEvent, ScheduleState } from '../model/events.ts';
import type { Schedule } from '../model/schedule.ts';
import { Timetable } from '../model/timetable.ts';
import { listSchedules } from '../store.ts';

/** Brings what the journal knows of a workflow's schedules into line with its file. Gives what changed. */
export async function reconcile(runtime: Runtime, workflow: string, schedules: Schedule[]): Promise<ScheduleEvent[]> {
  const { store, clock } = runtime;
  if (changes(await listSchedules(store.db, workflow), schedules, clock.now()).length === 0) return [];
  return store.write(async (tx) => {
    await tx.lock(workflowStream(workflow));
    const events = changes(await listSchedules(tx.db, workflow), schedules, clock.now());
    await tx.append(
      workflowStream(workflow),
      events.map((event) => newEvent(runtime, ENGINE, event)),
    );
    return events;
  });
}

function changes(known: ScheduleState[], schedules: Schedule[], now: number): ScheduleEvent[] {
  const removed = known
    .filter(({ schedule, next }) => next !== null && !schedules.some(({ key }) => key === schedule))
    .map(({ schedule }): ScheduleEvent => ({ type: 'schedule.removed', schedule }));
  const added = schedules.flatMap(({ key, cron, timezone }): ScheduleEvent[] => {
    const before = known.find(({ schedule }) => schedule === key);
    if (before && before.next !== null) return [];
    // A new schedule catches up on nothing, and one that comes back repeats nothing.
    const next = new Timetable(cron, timezone).after(Math.max(now, before?.through ?? now));
    return next === null ? [] : [{ type: 'schedule.added', schedule: key, cron, timezone, next }];
  });
  return [...removed, ...added];
}
