// Starts the one server that the Postgres pass shares, with a database from which each test's own is copied.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { psql, startPostgres } from './postgres-server.mjs';
import { quickenStarts } from './quick-start.mjs';

/** The database's clock is the product's, so it too reads the time that a test has set. */
const fakeClock = (folder) => `
  create function countersign.clock_timestamp() returns timestamptz language sql as $$
    select coalesce(
      to_timestamp(pg_read_file('${folder}/' || current_database(), 0, 20, true)::numeric / 1000),
      pg_catalog.clock_timestamp())
  $$`;

export default async function setUp() {
  const server = await startPostgres({ fsync: 'off', max_connections: 300 });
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
  return () => server.remove();
}
