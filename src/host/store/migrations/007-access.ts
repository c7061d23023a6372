import { randomBytes } from 'node:crypto';
import type { Database } from '../tables.ts';

export async function access(db: Database): Promise<void> {
  const { schema } = db;
  await schema
    .createTable('tokens')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('name', 'text', (column) => column.notNull())
    .addColumn('scope', 'text', (column) => column.notNull())
    .addColumn('hash', 'text', (column) => column.notNull().unique())
    .addColumn('cookieHash', 'text', (column) => column.unique())
    .addColumn('expiresAt', 'bigint')
    .addColumn('createdAt', 'bigint', (column) => column.notNull())
    .addColumn('revokedAt', 'bigint')
    .execute();

  await schema
    .createTable('trigger_keys')
    .addColumn('stream', 'text', (column) => column.notNull())
    .addColumn('key', 'text', (column) => column.notNull())
    .addColumn('request', 'text', (column) => column.notNull())
    .addColumn('run', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('trigger_keys_key', ['stream', 'key'])
    .execute();

  await schema
    .createTable('link_key')
    .addColumn('secret', 'text', (column) => column.primaryKey())
    .execute();
  await db
    .insertInto('link_key')
    .values({ secret: randomBytes(32).toString('hex') })
    .execute();

  // A page of a list is read off one of these, however long the history.
  await schema.dropIndex('runs_by_status').execute();
  await schema.createIndex('runs_by_status').on('runs').columns(['status', 'createdAt', 'position']).execute();
  await schema.createIndex('decisions_by_time').on('decisions').columns(['status', 'openedAt', 'id']).execute();
}
