import type { Database } from '../tables.ts';

export async function waiting({ schema }: Database): Promise<void> {
  await schema
    .createTable('locks')
    .addColumn('run', 'text', (column) => column.notNull())
    .addColumn('path', 'text', (column) => column.notNull())
    .addColumn('position', 'integer', (column) => column.notNull())
    .addColumn('request', 'integer', (column) => column.notNull())
    .addColumn('name', 'text', (column) => column.notNull())
    .addColumn('key', 'text', (column) => column.notNull())
    .addColumn('inside', 'text', (column) => column.notNull())
    .addColumn('requestedAt', 'bigint', (column) => column.notNull())
    .addColumn('grantedAt', 'bigint')
    .addPrimaryKeyConstraint('locks_key', ['run', 'path'])
    .execute();
  await schema
    .createTable('waits')
    .addColumn('run', 'text', (column) => column.notNull())
    .addColumn('path', 'text', (column) => column.notNull())
    .addColumn('seq', 'integer', (column) => column.notNull())
    .addColumn('key', 'text')
    .addColumn('record', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('waits_key', ['run', 'path'])
    .execute();
  await schema
    .createTable('signals')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('run', 'text', (column) => column.notNull())
    .addColumn('seq', 'integer', (column) => column.notNull())
    .addColumn('key', 'text', (column) => column.notNull())
    .addColumn('digest', 'text', (column) => column.notNull())
    .addColumn('item', 'text', (column) => column.notNull())
    .addColumn('at', 'bigint', (column) => column.notNull())
    .addColumn('takenBy', 'text')
    .execute();
  await schema.createIndex('signals_by_run').on('signals').columns(['run', 'key']).execute();
  await schema.alterTable('workers').addColumn('address', 'text').execute();
}
