import type { Database } from '../tables.ts';

export async function upgrades({ schema }: Database): Promise<void> {
  await schema
    .createTable('folder_locks')
    .addColumn('holder', 'text', (column) => column.primaryKey())
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('mode', 'text', (column) => column.notNull())
    .addColumn('owner', 'text', (column) => column.notNull())
    .execute();

  for (const table of ['promotions', 'standings']) {
    await schema
      .createTable(table)
      .addColumn('workflow', 'text', (column) => column.primaryKey())
      .addColumn('record', 'text', (column) => column.notNull())
      .execute();
  }

  await schema
    .createTable('rung_attempts')
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('position', 'integer', (column) => column.notNull())
    .addColumn('id', 'text', (column) => column.notNull().unique())
    .addColumn('record', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('rung_attempts_key', ['workflow', 'position'])
    .execute();

  await schema
    .createTable('repairs')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('position', 'integer', (column) => column.notNull())
    .addColumn('record', 'text', (column) => column.notNull())
    .execute();
  await schema.createIndex('repairs_by_workflow').on('repairs').columns(['workflow', 'position']).execute();
}
