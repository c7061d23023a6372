import type { Database } from '../tables.ts';

/** A request that came with an idempotency key. It is recorded before its work begins. */
export interface KeyedRequest {
  /** The hash of the key, with the caller and the operation that it belongs to. */
  key: string;
  /** The hash of what was asked. */
  request: string;
  receivedAt: number;
  /** The process that carries it out. Null once that process is done with it. */
  owner: string | null;
  /** As JSON. Null until the work has ended. */
  reply: string | null;
}

/** Records a request, unless its key is taken. Returns whether it was recorded. */
export async function claimKey(db: Database, request: KeyedRequest): Promise<boolean> {
  const insert = db.insertInto('keyed_requests').values(request);
  const { numInsertedOrUpdatedRows } = await insert.onConflict((conflict) => conflict.doNothing()).executeTakeFirst();
  return Number(numInsertedOrUpdatedRows) > 0;
}

export function findKeyedRequest(db: Database, key: string): Promise<KeyedRequest | undefined> {
  return db.selectFrom('keyed_requests').selectAll().where('key', '=', key).executeTakeFirst();
}

/** Records that no process works on a request any more, with its reply if it has one. */
export async function endKeyedRequest(db: Database, key: string, reply: string | null): Promise<void> {
  await db.updateTable('keyed_requests').set({ owner: null, reply }).where('key', '=', key).execute();
}

export async function releaseKey(db: Database, key: string): Promise<void> {
  await db.deleteFrom('keyed_requests').where('key', '=', key).execute();
}

export async function forgetKeysBefore(db: Database, time: number): Promise<void> {
  await db.deleteFrom('keyed_requests').where('receivedAt', '<', time).execute();
}
