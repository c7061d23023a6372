import type { Recorded } from '../../../core/journal/events.ts';
import { PROJECT_STREAM, workflowOf, workflowStream } from '../../../core/journal/streams.ts';
import { foldBy, type Projection, type RowComparison } from '../../../host/store/projection.ts';
import type { Database } from '../../../host/store/tables.ts';
import { evolveSchedule, isScheduleEvent, type ScheduleState, type SlotOutcome } from '../model/events.ts';
import type { Overlap } from '../model/overlap.ts';
import { evolvePause, isPauseEvent, type Pause } from '../model/pause.ts';
import type { Span } from '../model/timetable.ts';

export interface SlotRow extends Span {
  workflow: string;
  schedule: string;
  outcome: SlotOutcome['outcome'];
  reason: string | null;
  run: string | null;
  overlap: Overlap | null;
  variant: string | null;
  settledAt: number;
}

interface ScheduleTables {
  schedules: ScheduleState;
  slots: SlotRow;
  pauses: Pause;
}

export const SCHEDULE_PROJECTION: Projection = {
  async apply(db, { stream, events }) {
    for (const event of events.filter(isPauseEvent)) {
      const pause = evolvePause(stream, await findPause(db, stream), event);
      await db
        .insertInto('pauses')
        .values(pause)
        .onConflict((conflict) => conflict.column('stream').doUpdateSet(pause))
        .execute();
    }
    const workflow = workflowOf(stream);
    if (workflow === undefined) return;
    for (const event of events.filter(isScheduleEvent)) {
      const state = evolveSchedule(workflow, await findSchedule(db, workflow, event.schedule), event);
      await db
        .insertInto('schedules')
        .values(state)
        .onConflict((conflict) => conflict.columns(['workflow', 'schedule']).doUpdateSet(state))
        .execute();
      if (event.type === 'schedule.settled') await db.insertInto('slots').values(slotRow(workflow, event)).execute();
      if (event.type !== 'schedule.rewound') continue;
      const own = db.deleteFrom('slots').where('workflow', '=', workflow).where('schedule', '=', event.schedule);
      const ahead = own.where('last', '>', event.to);
      await (event.keepsStarted ? ahead.where('outcome', '!=', 'started') : ahead).execute();
    }
  },

  async compare(db, { stream, events }) {
    const workflow = workflowOf(stream);
    if (workflow === undefined && stream !== PROJECT_STREAM) return {};
    const pause = events
      .filter(isPauseEvent)
      .reduce<Pause | undefined>((before, event) => evolvePause(stream, before, event), undefined);
    const own: RowComparison = { pauses: [[await findPause(db, stream)], [pause]] };
    if (workflow === undefined) return own;
    const states = foldBy(
      events.filter(isScheduleEvent),
      ({ schedule }) => schedule,
      (state: ScheduleState | undefined, event) => evolveSchedule(workflow, state, event),
    );
    const slots = await db.selectFrom('slots').selectAll().where('workflow', '=', workflow).execute();
    return {
      ...own,
      schedules: [await listSchedules(db, workflow), states],
      slots: [slots, slotRows(workflow, events)],
    };
  },
};

function slotRows(workflow: string, events: Recorded[]): SlotRow[] {
  let rows: SlotRow[] = [];
  for (const event of events) {
    if (event.type === 'schedule.settled') rows.push(slotRow(workflow, event));
    if (event.type === 'schedule.rewound')
      rows = rows.filter(
        ({ schedule, last, outcome }) =>
          schedule !== event.schedule || last <= event.to || (event.keepsStarted && outcome === 'started'),
      );
  }
  return rows;
}

function slotRow(workflow: string, event: Recorded<SlotOutcome & { schedule: string }>): SlotRow {
  const { schedule, first, last, count, outcome, at: settledAt } = event;
  const rest =
    event.outcome === 'started'
      ? { reason: null, run: event.run, overlap: event.overlap, variant: event.variant }
      : { reason: event.reason, run: null, overlap: null, variant: null };
  return { workflow, schedule, first, last, count, outcome, settledAt, ...rest };
}

export function findSchedule(db: Database, workflow: string, schedule: string): Promise<ScheduleState | undefined> {
  const query = db.selectFrom('schedules').selectAll().where('workflow', '=', workflow);
  return query.where('schedule', '=', schedule).executeTakeFirst();
}

/** The schedules of one workflow, or of all. */
export function listSchedules(db: Database, workflow?: string): Promise<ScheduleState[]> {
  const query = db.selectFrom('schedules').selectAll();
  return (workflow === undefined ? query : query.where('workflow', '=', workflow)).execute();
}

/** The schedules whose next slot is due by a time, earliest first. */
export function schedulesDueBy(db: Database, time: number): Promise<ScheduleState[]> {
  return db.selectFrom('schedules').selectAll().where('next', '<=', time).orderBy('next').execute();
}

/** A schedule's latest outcomes, newest first. */
export function listSlots(db: Database, workflow: string, schedule: string, limit: number): Promise<SlotRow[]> {
  const query = db.selectFrom('slots').selectAll().where('workflow', '=', workflow).where('schedule', '=', schedule);
  return query.orderBy('first', 'desc').limit(limit).execute();
}

/** A schedule's outcomes whose last slot is later than a time, oldest first. */
export function slotsEndingAfter(db: Database, workflow: string, schedule: string, time: number): Promise<SlotRow[]> {
  const query = db.selectFrom('slots').selectAll().where('workflow', '=', workflow).where('schedule', '=', schedule);
  return query.where('last', '>', time).orderBy('first').execute();
}

/** A schedule's slots from one time to another that have started a run, oldest first. */
export async function startedSlots(
  db: Database,
  { workflow, schedule }: ScheduleState,
  from: number,
  to: number,
): Promise<number[]> {
  const query = db
    .selectFrom('slots')
    .select(['first', 'outcome'])
    .where('workflow', '=', workflow)
    .where('schedule', '=', schedule);
  const rows = await query.where('first', '>=', from).where('first', '<=', to).orderBy('first').execute();
  return rows.filter(({ outcome }) => outcome === 'started').map(({ first }) => first);
}

/** For each schedule, the slots that started no run though they should have, as recorded since a time. */
export async function missedSince(
  db: Database,
  time: number,
): Promise<Pick<SlotRow, 'workflow' | 'schedule' | 'count' | 'last'>[]> {
  const rows = await db
    .selectFrom('slots')
    .select(({ fn }) => ['workflow', 'schedule', fn.sum('count').as('count'), fn.max('last').as('last')])
    .where('outcome', 'in', ['missed', 'failed'])
    .where('settledAt', '>=', time)
    .groupBy(['workflow', 'schedule'])
    .execute();
  return rows.map((row) => ({ ...row, count: Number(row.count) }));
}

function findPause(db: Database, stream: string): Promise<Pause | undefined> {
  return db.selectFrom('pauses').selectAll().where('stream', '=', stream).executeTakeFirst();
}

/** Whether a workflow's stream, or the project's, has a pause of its own in force. */
export async function isStreamPaused(db: Database, stream: string): Promise<boolean> {
  return (await findPause(db, stream))?.endedAt === null;
}

/** The latest pause of a workflow and of the fleet. With no workflow, the latest pause of every stream. */
export function listPauses(db: Database, workflow?: string): Promise<Pause[]> {
  const query = db.selectFrom('pauses').selectAll();
  if (workflow === undefined) return query.execute();
  return query.where('stream', 'in', [PROJECT_STREAM, workflowStream(workflow)]).execute();
}

declare module '../../../host/store/tables.ts' {
  interface Tables extends ScheduleTables {}
}
