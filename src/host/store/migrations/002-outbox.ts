import type { Database } from '../tables.ts';

export async function outbox({ schema }: Database): Promise<void> {
  await schema
    .createTable('outbox')
    .addColumn('target', 'text', (column) => column.notNull())
    .addColumn('id', 'text', (column) => column.notNull())
    .addColumn('position', 'bigint', (column) => column.notNull())
    .addColumn('raisedAt', 'bigint', (column) => column.notNull())
    .addColumn('record', 'text', (column) => column.notNull())
    .addColumn('refusals', 'integer', (column) => column.notNull())
    .addColumn('taken', 'integer', (column) => column.notNull())
    .addPrimaryKeyConstraint('outbox_key', ['id', 'target'])
    .execute();
  await schema.createIndex('outbox_by_position').on('outbox').column('position').execute();

  await schema
    .createTable('targets')
    .addColumn('target', 'text', (column) => column.primaryKey())
    .addColumn('sender', 'text')
    .addColumn('failures', 'integer', (column) => column.notNull())
    .addColumn('error', 'text')
    .addColumn('heldUntil', 'bigint', (column) => column.notNull())
    .execute();

  await schema
    .createTable('topics')
    .addColumn('name', 'text', (column) => column.primaryKey())
    .addColumn('state', 'text', (column) => column.notNull())
    .execute();
}
