import type { Database } from '../tables.ts';

export async function notices({ schema }: Database): Promise<void> {
  await schema
    .createTable('notices')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('position', 'bigint', (column) => column.notNull())
    .addColumn('raisedAt', 'bigint', (column) => column.notNull())
    .addColumn('topic', 'text')
    .addColumn('record', 'text', (column) => column.notNull())
    .execute();
  await schema.createIndex('notices_by_position').on('notices').column('position').execute();

  await schema
    .createTable('deliveries')
    .addColumn('notice', 'text', (column) => column.notNull())
    .addColumn('target', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('deliveries_key', ['notice', 'target'])
    .execute();

  await schema
    .createTable('targets')
    .addColumn('target', 'text', (column) => column.primaryKey())
    .addColumn('sender', 'text')
    .addColumn('failures', 'integer', (column) => column.notNull())
    .addColumn('error', 'text')
    .addColumn('failedAt', 'bigint')
    .addColumn('retryAt', 'bigint')
    .execute();

  await schema
    .createTable('topics')
    .addColumn('name', 'text', (column) => column.primaryKey())
    .addColumn('state', 'text', (column) => column.notNull())
    .execute();
}
