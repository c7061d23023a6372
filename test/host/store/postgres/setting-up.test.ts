import { cpSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PASSWORD } from '../../../support/postgres-server.mjs';
import { CLI, REPOSITORY, workflow } from '../../../support/project.ts';
import { answerOpen, mark } from '../../../support/steps.ts';
import { until } from '../../../support/wait.ts';

const ONE_STEP = { steps: [mark('one')] };
const SQLITE_NODE = process.env.TEST_SQLITE_NODE;

test('several processes that start together on an empty database make one store', async () => {
  const p = workflow(ONE_STEP);
  p.database.sql('set client_min_messages = error; drop schema countersign cascade');

  const runs = await Promise.all(Array.from({ length: 5 }, () => p.cliProcess('run', 'main')));

  expect(runs.map(({ code, stderr }) => [code, stderr])).toEqual(runs.map(() => [0, '']));
  expect(p.database.sql('select count(*) from countersign.runs')).toBe('5');
  expect(p.exists('.countersign/store/countersign.db')).toBe(false);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('each fault in reaching the database says what to do, and never prints the password', async () => {
  const p = workflow(ONE_STEP);
  const { url } = p.database;
  const faults = [
    ['', /DATABASE_URL.* is not set/],
    [url.replace('postgres:', 'mysql:'), /not a Postgres URL/],
    [url.replace(PASSWORD, `${PASSWORD}/x#y`), /percent-encoded/],
    [url.replace(PASSWORD, `${PASSWORD}-wrong`), /Check the user and the password/],
    [`${url}_other`, /createdb/],
    [url.replace(/@.*/, `@/db?host=${p.scratch}`), /server is running/],
  ];

  for (const [given, wayOut] of faults) {
    p.env.DATABASE_URL = given;
    const { code, stdout, stderr } = await p.cli('run', 'main', '--json');
    expect([code > 0, stderr]).toEqual([true, expect.stringMatching(wayOut)]);
    expect(stdout + stderr).not.toContain(PASSWORD);
  }
  expect(await p.json('doctor')).toMatchObject({
    checks: expect.arrayContaining([expect.objectContaining({ name: 'store', status: 'error' })]),
  });
});

test('an old Node, or a missing library, says what to install', async () => {
  const p = workflow(ONE_STEP, {
    '../old-node.cjs': "Object.defineProperty(process.versions, 'node', { value: '22.11.0' });",
  });
  const installed = join(p.scratch, 'installed');
  for (const part of ['package.json', 'bin', 'dist'])
    cpSync(join(REPOSITORY, part), join(installed, part), { recursive: true });
  const link = (name, folder) => {
    mkdirSync(join(folder, 'node_modules'), { recursive: true });
    symlinkSync(join(REPOSITORY, 'node_modules', name), join(folder, 'node_modules', name));
  };
  const runs = async (...args) => (await p.spawn(process.execPath, [...args, 'runs', '--json']).done).json;
  const bare = join(installed, 'bin/countersign.cjs');
  link('better-sqlite3', installed);

  expect((await runs('-r', '../old-node.cjs', CLI)).error.message).toContain('needs Node 22.12 or later');
  expect((await runs(bare)).error.hint).toContain('npm install pg@8 pg-boss@12');
  link('pg', p.root);
  expect((await runs(bare)).error.message).toContain('pg-boss');
  link('pg-boss', p.root);
  expect(await runs(bare)).toEqual([]);
});

test('a slip in the settings is not taken for a return to SQLite', async () => {
  const p = workflow(ONE_STEP);
  await p.cli('run', 'main');
  p.write({ 'countersign.yaml': 'store: { secret: DATABASE_URL\n' });

  expect(await p.cli('runs')).toMatchObject({ code: 2, stderr: expect.stringContaining('countersign.yaml:') });
});

test('move takes a SQLite project into Postgres whole, and a waiting run goes on there', async () => {
  const p = workflow({
    steps: [mark('nul', 'printf "a\\0b" >&2; exit 1', { on_error: 'continue' }), { checkpoint: 'Go?' }, mark('after')],
  });
  const { database } = p;
  const older = async (...args) => (await p.spawn(SQLITE_NODE, [CLI, ...args, '--json']).done).json;
  p.database = undefined;
  const waiting = await older('run', 'main');
  await older('run', 'main');
  const { events } = await older('audit');
  p.write({ 'before.json': await older('receipt', waiting.id) });
  p.database = database;

  expect((await p.json('runs')).error.code).toBe('store_not_moved');
  expect(await older('move')).toMatchObject({ rows: { runs: 2, events }, audit: { ok: true, events } });

  expect(await p.json('show', waiting.id)).toEqual(waiting);
  expect(await answerOpen(p, 'approve', waiting.id)).toMatchObject({ run_status: 'succeeded' });
  expect(p.marks()).toEqual(['nul', 'nul', 'after']);
  // This holds only if the project still has the key that signed the receipt.
  expect(await p.json('audit', '--receipt', 'before.json')).toMatchObject({ ok: true, receipts: 1 });
});

test('a machine that has only a copy of the project folder is told so, and its worker does not start', async () => {
  const p = workflow({ steps: [mark('slow', 'sleep 600')] });
  p.start('run', 'main');
  await until(() => p.marks().length > 0);
  const sharing = async (folder) =>
    (await p.json('-C', folder, 'doctor')).checks.find(({ name }) => name === 'sharing');
  const copy = join(p.scratch, 'copy');
  cpSync(p.root, copy, { recursive: true, filter: (path) => !path.endsWith('/store') });

  expect(await sharing(p.root)).toMatchObject({ status: 'ok', message: expect.stringContaining('1 other owner') });
  expect(await sharing(copy)).toMatchObject({ status: 'error' });
  expect((await p.json('-C', copy, 'worker')).error.code).toBe('folder_not_shared');
});

test('a folder is not taken for a copy when a kill came between recording a child run and making its folder', async () => {
  const child = { vars: { n: 0 }, steps: [{ set: { n: 1 } }] };
  const p = workflow({ steps: [{ workflow: 'child' }] }, { 'workflows/child/workflow.yaml': child });
  const { steps } = await p.json('run', 'main');
  rmSync(p.path('.countersign/runs', steps[0].child), { recursive: true });

  const { checks } = await p.json('doctor');

  expect(checks.find(({ name }) => name === 'sharing').status).not.toBe('error');
});

test("deadlines go by the database's clock, whatever a machine's own says", async () => {
  const p = workflow({ steps: [{ checkpoint: 'Go?', auto_advance: { option: 'approve', after: '1h' } }] });
  p.write({ '../fast.cjs': 'const { now } = Date; Date.now = () => now() + 86_400_000;' });
  await p.cli('run', 'main', '--no-wait');

  const { json } = await p.spawn(process.execPath, ['-r', '../fast.cjs', CLI, 'inbox', '--json']).done;

  expect(json).toMatchObject([{ status: 'open' }]);
});

test('audit finds an event or a row that was changed in the database', async () => {
  const p = workflow({ steps: [{ run: 'exit 1' }] });
  await p.cli('run', 'main');
  const damageAfter = async (sql) => {
    p.database.sql(`set search_path = countersign; ${sql}`);
    return (await p.json('audit')).damage.map(({ problem }) => problem).join();
  };

  expect(await damageAfter(`update runs set status = 'succeeded'`)).toContain('"runs" do not match');
  expect(await damageAfter(`update events set body = replace(body, 'failed', 'succeeded')`)).toContain('its hash');
});
