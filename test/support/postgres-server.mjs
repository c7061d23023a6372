// A throwaway Postgres on loopback, for the tests and the benchmarks.
import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

export const PASSWORD = 'open-sesame-4711';

const DEBIAN = '/usr/lib/postgresql';
const NOBODY = 65534;

/** The folder of the server's programs, which Debian keeps off the PATH. */
export function postgresPrograms() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
  return [...versions.map((version) => join(DEBIAN, version, 'bin')), ...process.env.PATH.split(delimiter)].find(
    (folder) => existsSync(join(folder, 'initdb')),
  );
}

export function psql(url, sql) {
  return execFileSync(join(postgresPrograms(), 'psql'), ['-XAtq', '-v', 'ON_ERROR_STOP=1', url], {
    input: sql,
    encoding: 'utf8',
  }).trim();
}

/** `settings` are the server's own, such as `{ fsync: 'off' }`. */
export async function startPostgres(settings = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-postgres-'));
  // Postgres refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const run = (program, ...args) =>
    execFileSync(join(postgresPrograms(), program), ['-D', 'data', ...args], { cwd: folder, stdio: 'pipe', ...user });
  const port = await freePort();
  const options = Object.entries({ port, listen_addresses: '127.0.0.1', unix_socket_directories: "''", ...settings });

  writeFileSync(join(folder, 'password'), PASSWORD);
  run('initdb', '--username=ops', '--pwfile=password', '--auth=md5', '--no-sync', '--encoding=UTF8', '--locale=C');
  const server = {
    folder,
    url: (database = 'postgres') => `postgres://ops:${PASSWORD}@127.0.0.1:${port}/${database}`,
    start: () => run('pg_ctl', 'start', '-l', 'log', '-o', options.map((pair) => `-c ${pair.join('=')}`).join(' ')),
    /** `immediate` is a crash, and `fast` an orderly stop that cuts its clients off. */
    stop: (mode = 'fast') => run('pg_ctl', 'stop', '-m', mode),
    remove() {
      if (existsSync(join(folder, 'data', 'postmaster.pid'))) server.stop('immediate');
      rmSync(folder, { recursive: true, force: true });
    },
  };
  server.start();
  return server;
}

/** It is below the ports that the system hands out, so no other test is given it while the server is down. */
async function freePort() {
  const port = randomInt(20_000, 32_000);
  const probe = createServer().listen(port, '127.0.0.1');
  try {
    await once(probe, 'listening');
  } catch (error) {
    if (error.code === 'EADDRINUSE') return freePort();
    throw error;
  }
  await once(probe.close(), 'close');
  return port;
}
