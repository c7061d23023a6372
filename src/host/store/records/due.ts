import { sql } from 'kysely';
import { decodeEvent } from '../../../core/journal/chain.ts';
import { runStream } from '../../../core/journal/streams.ts';
import { endOfWait } from '../../../core/time/clock.ts';
import type { Database, Due } from '../tables.ts';

export async function setDue(db: Database, due: Due): Promise<void> {
  await db
    .insertInto('due')
    .values(due)
    .onConflict((conflict) => conflict.columns(['kind', 'subject']).doUpdateSet({ at: due.at }))
    .execute();
}

/** Returns whether the row existed, so that only one of two processes that find it due acts on it. */
export async function clearDue(db: Database, kind: Due['kind'], subject: string): Promise<boolean> {
  const result = await db.deleteFrom('due').where('kind', '=', kind).where('subject', '=', subject).executeTakeFirst();
  return result.numDeletedRows > 0;
}

/** The runs to wake by a time, earliest first. That includes those that parked while the clock was far ahead. */
export async function wakesDueBy(db: Database, time: number): Promise<Pick<Due, 'subject'>[]> {
  const wakes = await db
    .selectFrom('due')
    .innerJoin('streams', (join) => join.on('streams.id', '=', sql<string>`${sql.lit(runStream(''))} || due.subject`))
    .innerJoin('events', (join) =>
      join.onRef('events.stream', '=', 'streams.id').onRef('events.seq', '=', 'streams.seq'),
    )
    .select(['due.subject', 'due.at', 'events.body as lastEvent'])
    .where('due.kind', '=', 'wake')
    .orderBy('due.at')
    .execute();
  return wakes.filter(({ at, lastEvent }) => at <= time || endOfWait(decodeEvent(lastEvent).at, at, time) <= time);
}

/** When the first deadline, reminder or wake-up after a time is due. */
export async function nextTimerAfter(db: Database, time: number): Promise<number> {
  return (await timers(db).where('at', '>', time).limit(1).executeTakeFirst())?.at ?? Infinity;
}

/** Whether there is any deadline, reminder or wake-up, at whatever time, or any request for a lock. */
export async function hasTimersOrLocks(db: Database): Promise<boolean> {
  const any = sql`select 1 from due where kind in ('deadline', 'reminder', 'wake') union all select 1 from locks limit 1`;
  return (await any.execute(db)).rows.length > 0;
}

/** The earliest wake-up time of a top-level run and its descendants, if any has one. */
export async function firstWake(db: Database, root: string): Promise<number | undefined> {
  const family = db.selectFrom('runs').select('id').where('root', '=', root);
  const query = timers(db).where('kind', '=', 'wake').where('subject', 'in', family);
  return (await query.limit(1).executeTakeFirst())?.at;
}

function timers(db: Database) {
  return db.selectFrom('due').selectAll().where('kind', 'in', ['deadline', 'reminder', 'wake']).orderBy('at');
}
