import type { Database } from '../tables.ts';

export async function sessions(db: Database): Promise<void> {
  await db.schema
    .createTable('sessions')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('token', 'text', (column) => column.notNull())
    .addColumn('cookieHash', 'text', (column) => column.notNull().unique())
    .addColumn('endedAt', 'bigint')
    .execute();
}
