import type { Database } from '../tables.ts';

export async function schedules({ schema }: Database): Promise<void> {
  await schema
    .createTable('schedules')
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('schedule', 'text', (column) => column.notNull())
    .addColumn('cron', 'text', (column) => column.notNull())
    .addColumn('timezone', 'text', (column) => column.notNull())
    .addColumn('next', 'bigint')
    .addColumn('through', 'bigint')
    .addPrimaryKeyConstraint('schedules_key', ['workflow', 'schedule'])
    .execute();
  await schema.createIndex('schedules_by_next').on('schedules').column('next').execute();

  await schema
    .createTable('slots')
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('schedule', 'text', (column) => column.notNull())
    .addColumn('first', 'bigint', (column) => column.notNull())
    .addColumn('last', 'bigint', (column) => column.notNull())
    .addColumn('count', 'bigint', (column) => column.notNull())
    .addColumn('outcome', 'text', (column) => column.notNull())
    .addColumn('reason', 'text')
    .addColumn('run', 'text')
    .addColumn('overlap', 'text')
    .addColumn('variant', 'text')
    .addColumn('settledAt', 'bigint', (column) => column.notNull())
    .addPrimaryKeyConstraint('slots_key', ['workflow', 'schedule', 'first'])
    .execute();
  await schema.createIndex('slots_by_run').on('slots').column('run').execute();
  await schema.createIndex('slots_by_outcome').on('slots').columns(['outcome', 'settledAt']).execute();
  await schema.createIndex('runs_by_status_and_workflow').on('runs').columns(['status', 'workflow']).execute();

  await schema
    .createTable('pauses')
    .addColumn('stream', 'text', (column) => column.primaryKey())
    .addColumn('beganAt', 'bigint', (column) => column.notNull())
    .addColumn('endedAt', 'bigint')
    .execute();

  await schema
    .createTable('workers')
    .addColumn('owner', 'text', (column) => column.primaryKey())
    .addColumn('host', 'text', (column) => column.notNull())
    .addColumn('pid', 'integer', (column) => column.notNull())
    .addColumn('version', 'text', (column) => column.notNull())
    .addColumn('startedAt', 'bigint', (column) => column.notNull())
    .execute();
}
