import type { Owners } from '../backend.ts';
import type { Store } from '../store.ts';
import type { Database } from '../tables.ts';

/** A worker that has started and has not recorded a stop. Its owner lock shows whether it is still alive. */
export interface WorkerRow {
  owner: string;
  host: string;
  pid: number;
  version: string;
  startedAt: number;
  /** Where it serves HTTP on its own machine. Null for a worker that serves nothing. */
  address: string | null;
}

/** Oldest first. */
export async function liveWorkers(db: Database, owners: Owners): Promise<WorkerRow[]> {
  const live: WorkerRow[] = [];
  for (const row of await db.selectFrom('workers').selectAll().orderBy('startedAt').execute())
    if (await owners.isAlive(row.owner)) live.push(row);
  return live;
}

export async function hasWorker(db: Database, owner: string): Promise<boolean> {
  return (await db.selectFrom('workers').select('owner').where('owner', '=', owner).executeTakeFirst()) !== undefined;
}

/** Also removes the rows of workers that have died. */
export async function addWorker(store: Store, row: WorkerRow): Promise<void> {
  for (const { owner } of await store.db.selectFrom('workers').select('owner').execute())
    if (!(await store.backend.owners.isAlive(owner))) await removeWorker(store, owner);
  await store.write(({ db }) =>
    db
      .insertInto('workers')
      .values(row)
      .onConflict((conflict) => conflict.column('owner').doNothing())
      .execute(),
  );
}

export async function removeWorker(store: Store, owner: string): Promise<void> {
  await store.write(({ db }) => db.deleteFrom('workers').where('owner', '=', owner).execute());
}
