import type { Database } from '../tables.ts';

export async function agentWrites(db: Database): Promise<void> {
  await db.schema
    .createTable('agent_writes')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('scope', 'text', (column) => column.notNull())
    .addColumn('record', 'text', (column) => column.notNull())
    .execute();
  await db.schema.createIndex('agent_writes_by_scope').on('agent_writes').column('scope').execute();
}
