import type { Database, Tables } from '../tables.ts';

/** How many rows of a table have each status. A status with none is left out. */
export async function countByStatus(db: Database, table: keyof Tables): Promise<Map<string, number>> {
  const query = db.selectFrom(table as 'runs').select(({ fn }) => ['status', fn.countAll().as('count')]);
  return new Map((await query.groupBy('status').execute()).map(({ status, count }) => [status, Number(count)]));
}
