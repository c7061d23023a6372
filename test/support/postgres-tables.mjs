import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { psql } from './postgres-server.mjs';

/** The server's settings that make it log each statement that writes. */
export const LOG_WRITES = { log_statement: 'mod', log_parameter_max_length: 0 };

/** The tables of the database `blank` into which no test has inserted a row, going by the server's log. */
export function unwrittenTables(server) {
  const tables = psql(server.url('blank'), "select tablename from pg_tables where schemaname = 'countersign'");
  const log = readFileSync(join(server.folder, 'log'), 'latin1');
  return tables.split('\n').filter((table) => !log.includes(`insert into "${table}"`));
}
