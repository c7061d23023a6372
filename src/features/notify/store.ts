import type { Recorded } from '../../core/journal/events.ts';
import { newId } from '../../host/ids.ts';
import type { Database } from '../../host/store/tables.ts';
import type { Upkeep } from '../../runtime/feature/upkeep.ts';
import type { Notice, NoticeDraft, Topic } from './model/notice.ts';

export interface TargetRow {
  target: string;
  /** The owner id of the process that is sending to it now. */
  sender: string | null;
  /** The number of consecutive failures. The columns below describe the latest one. */
  failures: number;
  error: string | null;
  failedAt: number | null;
  retryAt: number | null;
}

/**
 * These tables have only pending work, and are not projections. The journal has each notice's cause and its deliveries.
 */
export interface OutboxTables {
  notices: { id: string; position: number; raisedAt: number; topic: string | null; record: string };
  /** The targets that a notice was sent to or dropped for. Once that is every target, the notice is removed. */
  deliveries: { notice: string; target: string };
  targets: TargetRow;
  topics: { name: string; state: string };
}

export interface QueuedNotice extends Notice {
  id: string;
  raisedAt: number;
  topic: string | null;
}

/** The state of a target whose last delivery succeeded. */
export const NO_FAILURES = { failures: 0, error: null, failedAt: null, retryAt: null } as const;

export async function hasNotices(db: Database): Promise<boolean> {
  return (await db.selectFrom('notices').select('id').limit(1).executeTakeFirst()) !== undefined;
}

/** The notices still to be sent to a target, oldest first. With no target, every notice in the outbox. */
export async function queuedFor(db: Database, target: string | undefined, limit?: number): Promise<QueuedNotice[]> {
  let query = db.selectFrom('notices').selectAll().orderBy('position').orderBy('id');
  if (target !== undefined)
    query = query.where('id', 'not in', db.selectFrom('deliveries').select('notice').where('target', '=', target));
  const rows = await (limit === undefined ? query : query.limit(limit)).execute();
  return rows.map(({ id, raisedAt, topic, record }) => ({ ...JSON.parse(record), id, raisedAt, topic }));
}

export async function markDone(db: Database, notice: string, target: string): Promise<void> {
  await db
    .insertInto('deliveries')
    .values({ notice, target })
    .onConflict((conflict) => conflict.columns(['notice', 'target']).doNothing())
    .execute();
}

/** The ids of the notices that all of these targets have finished with. */
export async function finishedBy(db: Database, targets: string[]): Promise<string[]> {
  const rows = await db
    .selectFrom('deliveries')
    .select('notice')
    .where('target', 'in', targets)
    .groupBy('notice')
    .having(({ fn }) => fn.countAll(), '>=', targets.length)
    .execute();
  return rows.map(({ notice }) => notice);
}

export async function removeNotice(db: Database, id: string): Promise<void> {
  await db.deleteFrom('deliveries').where('notice', '=', id).execute();
  await db.deleteFrom('notices').where('id', '=', id).execute();
}

export async function readTarget(db: Database, target: string): Promise<TargetRow> {
  const row = await db.selectFrom('targets').selectAll().where('target', '=', target).executeTakeFirst();
  return row ?? { target, sender: null, ...NO_FAILURES };
}

/** The targets that have queued notices, and whose last delivery failed. */
export async function failingTargets(db: Database): Promise<TargetRow[]> {
  const failing: TargetRow[] = [];
  for (const row of await db.selectFrom('targets').selectAll().where('failures', '>', 0).orderBy('target').execute())
    if ((await queuedFor(db, row.target, 1)).length > 0) failing.push(row);
  return failing;
}

export async function updateTarget(db: Database, target: string, change: Partial<TargetRow>): Promise<void> {
  await db
    .insertInto('targets')
    .values({ target, sender: null, ...NO_FAILURES, ...change })
    .onConflict((conflict) => conflict.column('target').doUpdateSet(change))
    .execute();
}

export async function hasTopic(db: Database, name: string): Promise<boolean> {
  return (await topicState(db, name)) !== undefined;
}

export async function topicState(db: Database, name: string): Promise<string | undefined> {
  return (await db.selectFrom('topics').select('state').where('name', '=', name).executeTakeFirst())?.state;
}

/** Returns whether the topic existed. */
export async function endTopic(db: Database, name: string): Promise<boolean> {
  return (await db.deleteFrom('topics').where('name', '=', name).executeTakeFirst()).numDeletedRows > 0;
}

/**
 * Sets a topic's state, and returns whether it changed. It is one statement, so that two transactions that make the
 * same change at once queue only one notice.
 */
export async function changeTopic(db: Database, { name, state }: Topic): Promise<boolean> {
  if (state === null) return endTopic(db, name);
  const { numInsertedOrUpdatedRows } = await db
    .insertInto('topics')
    .values({ name, state })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ state }).where('topics.state', '<>', state))
    .executeTakeFirstOrThrow();
  return Boolean(numInsertedOrUpdatedRows);
}

export async function enqueue(db: Database, { notice, topic }: NoticeDraft, raisedAt: number): Promise<void> {
  const last = await db
    .selectFrom('notices')
    .select('position')
    .orderBy('position', 'desc')
    .limit(1)
    .executeTakeFirst();
  const position = (last?.position ?? 0) + 1;
  await db
    .insertInto('notices')
    .values({ id: newId('n'), position, raisedAt, topic: topic?.name ?? null, record: JSON.stringify(notice) })
    .execute();
}

export const NOTICE_UPKEEP: Upkeep = {
  // Move the failure topics, so that a failure that was already reported is not reported again under the new name.
  async moveRows(db, { from, to }) {
    for (const { name } of await db.selectFrom('topics').select('name').where('name', 'like', 'failing/%').execute()) {
      const [kind, workflow, variant] = name.split('/');
      if (workflow !== from) continue;
      const moved = `${kind}/${to}/${variant}`;
      await db.deleteFrom('topics').where('name', '=', moved).execute();
      await db.updateTable('topics').set({ name: moved }).where('name', '=', name).execute();
    }
  },
  mergeHistories({ ofOldName, ofNewName }) {
    const isCopied = ({ type }: Recorded): boolean => !/^(notice|definition)\./.test(type);
    return { ofOldName: ofOldName.filter(isCopied), ofNewName: ofNewName.filter(isCopied) };
  },
  openRecords: (db) => db.selectFrom('notices').select('record').execute(),
};

declare module '../../host/store/tables.ts' {
  interface Tables extends OutboxTables {}
}
