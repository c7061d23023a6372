import type { Database } from '../tables.ts';

export async function schedules({ schema }: Database): Promise<void> {
  await schema
    .createTable('schedules')
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('schedule', 'text', (column) => column.notNull())
    .addColumn('next', 'bigint')
    .addColumn('through', 'bigint')
    .addColumn('missed', 'bigint', (column) => column.notNull())
    .addColumn('missedAt', 'bigint')
    .addPrimaryKeyConstraint('schedules_key', ['workflow', 'schedule'])
    .execute();

  await schema
    .createTable('pauses')
    .addColumn('stream', 'text', (column) => column.primaryKey())
    .addColumn('beganAt', 'bigint', (column) => column.notNull())
    .addColumn('endedAt', 'bigint')
    .execute();

  await schema
    .createTable('schedulers')
    .addColumn('owner', 'text', (column) => column.primaryKey())
    .addColumn('host', 'text', (column) => column.notNull())
    .addColumn('pid', 'integer', (column) => column.notNull())
    .addColumn('startedAt', 'bigint', (column) => column.notNull())
    .execute();
}
