import { refusal } from '../../../core/errors.ts';
import type { Backend, RowBatch } from '../backend.ts';
import type { Database } from '../tables.ts';

export async function* dump(backend: Backend): AsyncGenerator<RowBatch> {
  yield* backend.snapshot(await tableNames(backend.db));
}

/**
 * Fills an empty store from a dump of the same format, in one transaction. Returns the number of rows in each table.
 */
export function load(backend: Backend, batches: AsyncIterable<RowBatch>): Promise<Record<string, number>> {
  return backend.db.transaction().execute(async (tx) => {
    await backend.lock(tx, 'schema');
    await refuseUnlessEmpty(tx);
    const counts: Record<string, number> = {};
    for await (const { table, rows } of batches) {
      // Delete any rows that a migration seeded, or the store would have two keys for signing links.
      if (!(table in counts)) await tx.deleteFrom(table as 'streams').execute();
      await tx
        .insertInto(table as 'streams')
        .values(rows as never)
        .execute();
      counts[table] = (counts[table] ?? 0) + rows.length;
    }
    return counts;
  });
}

export async function refuseUnlessEmpty(db: Database): Promise<void> {
  if (!(await db.selectFrom('streams').select('id').limit(1).executeTakeFirst())) return;
  throw refusal('store_not_empty', 'The Postgres store already holds a history.', 'Name an empty database in "store".');
}

async function tableNames(db: Database): Promise<string[]> {
  return (await db.introspection.getTables())
    .filter(({ schema = 'countersign', name }) => schema === 'countersign' && name !== 'migrations')
    .map(({ name }) => name);
}
