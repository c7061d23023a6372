import type { Database } from '../tables.ts';

export async function journal({ schema }: Database): Promise<void> {
  await schema
    .createTable('streams')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('seq', 'integer', (column) => column.notNull())
    .addColumn('hash', 'text', (column) => column.notNull())
    .execute();

  await schema
    .createTable('events')
    .addColumn('stream', 'text', (column) => column.notNull())
    .addColumn('seq', 'integer', (column) => column.notNull())
    .addColumn('hash', 'text', (column) => column.notNull())
    .addColumn('body', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('events_key', ['stream', 'seq'])
    .execute();

  await schema
    .createTable('runs')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('position', 'integer', (column) => column.notNull())
    .addColumn('purpose', 'text', (column) => column.notNull())
    .addColumn('root', 'text', (column) => column.notNull())
    .addColumn('parent', 'text')
    .addColumn('status', 'text', (column) => column.notNull())
    .addColumn('error', 'text')
    .addColumn('createdAt', 'bigint', (column) => column.notNull())
    .addColumn('finishedAt', 'bigint')
    .addColumn('owner', 'text')
    .addColumn('epoch', 'integer', (column) => column.notNull())
    .execute();
  await schema.createIndex('runs_by_workflow').on('runs').columns(['workflow', 'position']).execute();
  await schema.createIndex('runs_by_time').on('runs').columns(['createdAt', 'position']).execute();
  await schema.createIndex('runs_by_status').on('runs').column('status').execute();
  await schema.createIndex('runs_by_root').on('runs').column('root').execute();

  await schema
    .createTable('decisions')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('stream', 'text', (column) => column.notNull())
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('run', 'text')
    .addColumn('status', 'text', (column) => column.notNull())
    .addColumn('openedAt', 'bigint', (column) => column.notNull())
    .addColumn('record', 'text', (column) => column.notNull())
    .execute();
  await schema.createIndex('decisions_by_status').on('decisions').columns(['status', 'workflow']).execute();
  await schema.createIndex('decisions_by_stream').on('decisions').column('stream').execute();
  await schema.createIndex('decisions_by_run').on('decisions').column('run').execute();

  await schema
    .createTable('due')
    .addColumn('kind', 'text', (column) => column.notNull())
    .addColumn('subject', 'text', (column) => column.notNull())
    .addColumn('at', 'bigint', (column) => column.notNull())
    .addPrimaryKeyConstraint('due_key', ['kind', 'subject'])
    .execute();
  await schema.createIndex('due_by_time').on('due').column('at').execute();
}
