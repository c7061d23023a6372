import type { Database } from '../tables.ts';

export async function triggerEvents({ schema }: Database): Promise<void> {
  await schema
    .createTable('trigger_events')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('position', 'integer', (column) => column.notNull())
    .addColumn('at', 'bigint', (column) => column.notNull())
    .addColumn('source', 'text', (column) => column.notNull())
    .addColumn('key', 'text')
    .addColumn('outcome', 'text', (column) => column.notNull())
    .addColumn('arrivalMinute', 'integer')
    .addColumn('run', 'text')
    .addColumn('overlap', 'text')
    .addColumn('record', 'text', (column) => column.notNull())
    .execute();
  const indexes = {
    workflow: ['workflow', 'position'],
    outcome: ['workflow', 'outcome', 'position'],
    key: ['workflow', 'key'],
    arrival: ['workflow', 'source', 'arrivalMinute'],
    time: ['at', 'position'],
    run: ['run'],
  };
  for (const [name, columns] of Object.entries(indexes))
    await schema.createIndex(`trigger_events_by_${name}`).on('trigger_events').columns(columns).execute();

  await schema
    .createTable('backfills')
    .addColumn('run', 'text', (column) => column.primaryKey())
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('overlap', 'text', (column) => column.notNull())
    .addColumn('variant', 'text', (column) => column.notNull())
    .execute();
  await schema.createIndex('backfills_by_workflow').on('backfills').column('workflow').execute();

  await schema
    .createTable('trigger_payloads')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('body', 'text', (column) => column.notNull())
    .execute();

  await schema
    .createTable('trigger_sources')
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('source', 'text', (column) => column.notNull())
    .addColumn('record', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('trigger_sources_key', ['workflow', 'source'])
    .execute();

  await schema
    .createTable('trigger_seen')
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('source', 'text', (column) => column.notNull())
    .addColumn('key', 'text', (column) => column.notNull())
    .addColumn('version', 'text', (column) => column.notNull())
    .addColumn('seenAt', 'bigint', (column) => column.notNull())
    .addPrimaryKeyConstraint('trigger_seen_key', ['workflow', 'source', 'key'])
    .execute();
}
