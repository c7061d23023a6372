import { execFileSync, spawnSync } from 'node:child_process';
import { chownSync, copyFileSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Project } from '../../../../src/host/project/project.ts';
import { Address } from '../../../../src/host/store/postgres/address.ts';
import { Postgres } from '../../../../src/host/store/postgres/postgres.ts';
import { postgresPrograms, psql, startPostgres } from '../../../support/postgres-server.mjs';
import { workflow } from '../../../support/project.ts';
import { mark } from '../../../support/steps.ts';
import { until } from '../../../support/wait.ts';

/** A server whose self-signed certificate is for "localhost". Its database "secure" wants TLS, and "plain" refuses it. */
async function serverWithTls() {
  const server = await startPostgres({ fsync: 'off' });
  onTestFinished(() => server.remove());
  const data = join(server.folder, 'data');
  for (const name of ['server', 'other']) {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', `${name}.key`];
    const request = ['req', '-x509', ...key, '-subj', '/CN=localhost', '-out', `${name}.crt`];
    execFileSync('openssl', request, { cwd: data, stdio: 'pipe' });
  }
  chownSync(join(data, 'server.key'), statSync(data).uid, statSync(data).gid);
  const rules = ['hostssl secure', 'hostnossl plain', 'host postgres'].map((rule) => `${rule} all 127.0.0.1/32 md5\n`);
  writeFileSync(join(data, 'pg_hba.conf'), rules.join(''));
  psql(server.url(), 'create database secure; create database plain; alter system set ssl = on;');
  server.stop();
  server.start();
  return { url: server.url, own: join(data, 'server.crt'), other: join(data, 'other.crt') };
}

test('each sslmode connects, encrypts and refuses as it does for psql', async () => {
  const p = workflow({ steps: [mark('one')] });
  const { url, own, other } = await serverWithTls();
  const wary = join(p.scratch, 'wary');
  mkdirSync(join(wary, '.postgresql'), { recursive: true });
  copyFileSync(other, join(wary, '.postgresql/root.crt'));
  const cases: [string, object?][] = [
    ...['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'requier'].flatMap((mode) =>
      [
        ...[url(), url('secure'), url('plain'), p.database.url].map((base) => `${base}?`),
        ...[own, other].map((file) => `${url()}?sslrootcert=${file}&`),
      ].map((base): [string] => [`${base}sslmode=${mode}`]),
    ),
    [url()],
    [`${url()}?ssl=true`],
    [`${url().replace('127.0.0.1', 'localhost')}?sslmode=verify-full`, { PGSSLROOTCERT: own }],
    [p.database.url, { PGSSLMODE: 'require' }],
    [`${url()}?sslmode=require`, { PGSSLMODE: 'disable' }],
    [`${url()}?sslmode=require`, { HOME: wary }],
  ];
  const question = 'select ssl::text from pg_stat_ssl where pid = pg_backend_pid()';
  const ours = async (given: string, env) => {
    const backend = await Postgres.open(new Project(p.root), new Address('DATABASE_URL', given, env));
    const query = { sql: question, parameters: [], query: { kind: 'RawNode' } };
    return (await backend.db.executeQuery(query).finally(() => backend.close())).rows[0].ssl;
  };

  for (const [given, variables] of cases) {
    const env = { HOME: p.env.HOME, ...variables };
    const theirs = spawnSync(join(postgresPrograms(), 'psql'), ['-XAtc', question, given], { env, encoding: 'utf8' });
    const encrypted = await ours(given, env).catch((error) => (error.hint ? '' : Promise.reject(error)));
    expect(encrypted, `${given} ${JSON.stringify(variables)}`).toBe(theirs.stdout.trim());
  }

  // The queue has connections of its own.
  p.env.DATABASE_URL = `${url('secure')}?sslmode=require`;
  expect(await p.cli('run', 'main')).toMatchObject({ code: 0, stderr: '' });
  p.start('worker');
  await until(() => psql(url('secure'), "select 1 from pg_namespace where nspname = 'countersign_queue'"));
});
