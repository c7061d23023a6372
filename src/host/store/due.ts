import type { Database, Due } from './tables.ts';

export async function setDue(db: Database, due: Due): Promise<void> {
  await db
    .insertInto('due')
    .values(due)
    .onConflict((conflict) => conflict.columns(['kind', 'subject']).doUpdateSet({ at: due.at }))
    .execute();
}

/** Says whether there was such a row, so that of two processes that find it due only one acts. */
export async function clearDue(db: Database, kind: Due['kind'], subject: string): Promise<boolean> {
  const result = await db.deleteFrom('due').where('kind', '=', kind).where('subject', '=', subject).executeTakeFirst();
  return result.numDeletedRows > 0;
}

/** The wake-ups that are due by a time, earliest first. */
export function wakesDueBy(db: Database, time: number): Promise<Due[]> {
  return timers(db).where('kind', '=', 'wake').where('at', '<=', time).execute();
}

/** When the first deadline or wake-up after a time is due. */
export async function nextTimerAfter(db: Database, time: number): Promise<number> {
  return (await timers(db).where('at', '>', time).limit(1).executeTakeFirst())?.at ?? Infinity;
}

/** When the first parked run of a family is to be woken, if any is. */
export async function firstWake(db: Database, root: string): Promise<number | undefined> {
  const family = db.selectFrom('runs').select('id').where('root', '=', root);
  const query = timers(db).where('kind', '=', 'wake').where('subject', 'in', family);
  return (await query.limit(1).executeTakeFirst())?.at;
}

function timers(db: Database) {
  return db.selectFrom('due').selectAll().where('kind', '<>', 'review').orderBy('at');
}
