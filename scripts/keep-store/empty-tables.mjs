import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { psql } from '../../test/support/postgres-server.mjs';

/** A later migration is tested only on the tables that have rows. */
export function emptyTables({ root, databaseUrl }) {
  if (databaseUrl) {
    const tables = psql(databaseUrl, "select tablename from pg_tables where schemaname = 'countersign'").split('\n');
    return tables.filter((table) => psql(databaseUrl, `select count(*) from countersign."${table}"`) === '0');
  }
  const db = new Sqlite(join(root, '.countersign/store/countersign.db'));
  const tables = db.prepare("select name from sqlite_master where type = 'table'").pluck().all();
  const empty = tables.filter((table) => db.prepare(`select count(*) from "${table}"`).pluck().get() === 0);
  db.close();
  return empty;
}
