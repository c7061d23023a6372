import type { Database } from '../tables.ts';

export async function pulse({ schema }: Database): Promise<void> {
  await schema
    .createTable('findings')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('key', 'text', (column) => column.notNull().unique())
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('status', 'text', (column) => column.notNull())
    .addColumn('openedAt', 'bigint', (column) => column.notNull())
    .addColumn('record', 'text', (column) => column.notNull())
    .execute();
  await schema.createIndex('findings_by_workflow').on('findings').columns(['workflow', 'status']).execute();

  await schema
    .createTable('baselines')
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('series', 'text', (column) => column.notNull())
    .addColumn('holds', 'integer', (column) => column.notNull())
    .addColumn('changedAt', 'bigint', (column) => column.notNull())
    .addColumn('record', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('baselines_key', ['workflow', 'series'])
    .execute();
  await schema.createIndex('baselines_by_holds').on('baselines').columns(['workflow', 'holds']).execute();
  await schema.createIndex('baselines_by_age').on('baselines').columns(['workflow', 'changedAt', 'series']).execute();

  await schema
    .createTable('reviewers')
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('module', 'text', (column) => column.notNull())
    .addColumn('record', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('reviewers_key', ['workflow', 'module'])
    .execute();
}
