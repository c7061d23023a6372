import { isDeepStrictEqual } from 'node:util';
import type { Recorded } from '../../core/journal/events.ts';
import {
  evolvePause,
  evolveSchedule,
  isPauseEvent,
  isScheduleEvent,
  type Pause,
  type ScheduleState,
} from '../../core/journal/schedule-events.ts';
import { workflowOfStream } from '../../core/journal/streams.ts';
import { clearDue, setDue } from './due.ts';
import type { Database } from './tables.ts';

export interface ScheduleTables {
  schedules: ScheduleState;
  pauses: Pause;
  /** The schedulers that have started and not said that they stopped. Their locks tell which are alive. */
  schedulers: { owner: string; host: string; pid: number; startedAt: number };
}

export async function projectSchedules(db: Database, stream: string, events: Recorded[]): Promise<void> {
  for (const event of events.filter(isPauseEvent)) {
    const pause = evolvePause(stream, (await listPauses(db, [stream]))[0], event);
    await db
      .insertInto('pauses')
      .values(pause)
      .onConflict((conflict) => conflict.column('stream').doUpdateSet(pause))
      .execute();
  }

  const own = events.filter(isScheduleEvent);
  const workflow = workflowOfStream(stream);
  if (own.length === 0 || workflow === undefined) return;
  const states = foldSchedules(workflow, await listSchedules(db, workflow), own);
  for (const state of states) {
    await db
      .insertInto('schedules')
      .values(state)
      .onConflict((conflict) => conflict.columns(['workflow', 'schedule']).doUpdateSet(state))
      .execute();
  }
  const at = Math.min(...states.map(({ next }) => next ?? Infinity));
  if (at < Infinity) await setDue(db, { kind: 'slot', subject: workflow, at });
  else await clearDue(db, 'slot', workflow);
}

export async function scheduleFaults(db: Database, stream: string, events: Recorded[]): Promise<string[]> {
  const differs = (rows: object[], expected: object[]): boolean =>
    !isDeepStrictEqual(new Set(rows.map((row) => ({ ...row }))), new Set(expected));
  const pause = events
    .filter(isPauseEvent)
    .reduce<Pause | undefined>((before, event) => evolvePause(stream, before, event), undefined);
  const workflow = workflowOfStream(stream);
  const tables = {
    pauses: differs(await listPauses(db, [stream]), pause ? [pause] : []),
    schedules:
      workflow !== undefined && differs(await listSchedules(db, workflow), foldSchedules(workflow, [], events)),
  };
  return Object.entries(tables).flatMap(([table, isWrong]) =>
    isWrong ? [`its rows in "${table}" do not match its events`] : [],
  );
}

function foldSchedules(workflow: string, before: ScheduleState[], events: Recorded[]): ScheduleState[] {
  const states = new Map(before.map((state) => [state.schedule, state]));
  for (const event of events.filter(isScheduleEvent))
    states.set(event.schedule, evolveSchedule(workflow, states.get(event.schedule), event));
  return [...states.values()];
}

/** Of one workflow, or of all. */
export function listSchedules(db: Database, workflow?: string): Promise<ScheduleState[]> {
  const query = db.selectFrom('schedules').selectAll();
  return (workflow === undefined ? query : query.where('workflow', '=', workflow)).execute();
}

export function listPauses(db: Database, streams?: string[]): Promise<Pause[]> {
  const query = db.selectFrom('pauses').selectAll();
  return (streams ? query.where('stream', 'in', streams) : query).execute();
}
