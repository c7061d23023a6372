// Starts the one server that the Postgres pass shares, with a database from which each test's own is copied.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { psql, startPostgres } from './postgres-server.mjs';
import { LOG_WRITES, unwrittenTables } from './postgres-tables.mjs';
import { quickenStarts } from './quick-start.mjs';

/** The database's clock is the product's, so it too reads the time that a test has set. */
const fakeClock = (folder) => `
  create function countersign.clock_timestamp() returns timestamptz language sql as $$
    select coalesce(
      to_timestamp(pg_read_file('${folder}/' || current_database(), 0, 20, true)::numeric / 1000),
      pg_catalog.clock_timestamp())
  $$`;

export default async function setUp() {
  const server = await startPostgres({ fsync: 'off', autovacuum: 'off', max_connections: 300, ...LOG_WRITES });
  const [project, clocks] = ['project', 'clocks'].map((name) => join(server.folder, name));
  for (const folder of [project, clocks]) mkdirSync(folder);
  chmodSync(clocks, 0o755);
  writeFileSync(join(project, 'countersign.yaml'), 'store: { secret: DATABASE_URL }\n');

  psql(server.url(), 'create database blank');
  execFileSync(process.execPath, ['bin/countersign.cjs', '-C', project, 'runs'], {
    env: { ...process.env, DATABASE_URL: server.url('blank') },
  });
  psql(server.url('blank'), fakeClock(clocks));
  quickenStarts(server.folder);
  // For its first seconds a server takes every owner to be alive.
  psql(server.url(), "select pg_sleep_until(pg_postmaster_start_time() + '3s')");
  Object.assign(process.env, { TEST_POSTGRES_URL: server.url(''), TEST_POSTGRES_CLOCKS: clocks });
  return () => {
    if (process.env.TEST_WHOLE_SUITE) requireEveryTableWritten(server);
    server.remove();
  };
}

/** Only listed tests run on Postgres, so a new table could otherwise go untested there without anyone noticing. */
function requireEveryTableWritten(server) {
  for (const table of unwrittenTables(server)) {
    console.error(`No test wrote to "${table}" on Postgres. List one that does in vitest.postgres.config.mjs.`);
    process.exitCode = 1;
  }
}
