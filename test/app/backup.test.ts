import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { connect } from '../../src/host/store/sqlite/sqlite.ts';
import { receiver, settings } from '../features/notify/support.ts';
import { workflow } from '../support/project.ts';
import { serve } from '../support/serve.ts';
import { answerOpen, mark } from '../support/steps.ts';
import { sqliteTest } from '../support/stores.ts';
import { isRunning, until } from '../support/wait.ts';

const GATED = {
  steps: [
    mark('draft', 'echo hello > "$STEP_OUTPUT_DIR/draft.md"'),
    { id: 'review', checkpoint: 'Send it?', reviews: ['draft'] },
    mark('send'),
  ],
};

test('a restored backup passes audit, has the state, and resumes a run that was waiting', async () => {
  const [original, copy] = [workflow(GATED), workflow(GATED)];
  const { id } = await original.json('run', 'main');
  const folder = join(original.scratch, 'backup');
  const marks = '.countersign/state/main/marks';
  utimesSync(original.path(marks), 1e9, 1e9);
  const latin1 = (p) => Buffer.from(p.path('.countersign/state/main/caf\xe9'), 'latin1');
  mkdirSync(latin1(original), { mode: 0o700 });

  expect(await original.json('backup', folder)).toMatchObject({ path: folder, runs: 1 });
  expect(await copy.cli('restore', folder, '--json')).toMatchObject({ code: 0, json: { audit: { ok: true } } });

  expect([statSync(copy.path(marks)).mtimeMs, statSync(latin1(copy)).mode & 0o777]).toEqual([1e12, 0o700]);
  expect(await answerOpen(copy, 'approve')).toMatchObject({ run: id, run_status: 'succeeded' });
  expect(copy.marks()).toEqual(['draft', 'send']);
  expect(original.marks()).toEqual(['draft']);
  expect(await copy.json('audit')).toMatchObject({ ok: true });
});

test('a backup of a run in progress resumes elsewhere, and leaves the original at work', async () => {
  const definition = { steps: [mark('first'), mark('slow', 'until [ -e go ]; do sleep 0.05; done')] };
  const [original, copy] = [workflow(definition), workflow(definition, { 'workflows/main/go': '' })];
  const running = original.start('run', 'main', '--json');
  await until(() => original.marks().includes('slow'));
  symlinkSync('nowhere', original.path('.countersign/state/main/link'));

  const { path } = await original.json('backup');
  await copy.cli('restore', path);
  const [{ id }] = await copy.json('runs');

  expect(await copy.json('resume', id)).toMatchObject({ status: 'succeeded' });
  expect(copy.marks()).toEqual(['first', 'slow', 'slow']);
  original.write({ 'workflows/main/go': '' });
  expect((await running.done).json.steps.map(({ status, attempts }) => [status, attempts])).toEqual([
    ['succeeded', 1],
    ['succeeded', 1],
  ]);
});

sqliteTest('a file that a step is writing is copied whole, or is named', async (context) => {
  if (process.platform !== 'linux') context.skip('Only Linux shows which files are open.');
  const write = (name: string, wait: string) => ({
    run: `{ echo first; ${wait}; echo second; } > "$STATE_DIR/${name}"`,
  });
  const p = workflow({
    steps: [
      {
        parallel: 2,
        steps: [write('brief', 'until [ -e go ]; do sleep 0.05; done'), write('endless', 'sleep 600')],
      },
    ],
  });
  const state = (name: string) => `.countersign/state/main/${name}`;
  const copyOf = (name: string) => `../backup/files/state/main/${name}`;
  p.start('run', 'main');
  await until(() => ['brief', 'endless'].every((name) => p.exists(state(name)) && p.read(state(name))));

  const backingUp = p.cli('backup', '../backup', '--json');
  await until(() => p.exists(copyOf('brief')));
  p.write({ 'workflows/main/go': '' });

  expect(await backingUp).toMatchObject({ code: 1, json: { incomplete: [state('endless')] } });
  expect(p.read(copyOf('brief'))).toBe('first\nsecond\n');
  expect(await workflow(GATED).cli('restore', p.path('../backup'), '--json')).toMatchObject({
    code: 1,
    json: { audit: { damage: [{ place: state('endless') }] } },
  });
});

sqliteTest("a step's open log or database, and the file of a daemon, do not make a backup fail", async (context) => {
  if (process.platform !== 'linux') context.skip('Only Linux shows which files are open.');
  const library = createRequire(import.meta.url).resolve('better-sqlite3');
  const keepsDatabase = `const db = require(${JSON.stringify(library)})(process.env.STATE_DIR + '/seen.db');
    db.exec('pragma journal_mode = wal; create table seen (id); insert into seen values (1); begin; insert into seen values (2)');
    setInterval(() => console.log(db.inTransaction), 1);`;
  const p = workflow(
    { steps: [{ run: `"${process.execPath}" keep.cjs >> "$STATE_DIR/log"` }] },
    {
      'countersign.yaml': 'sandbox: off',
      'workflows/main/keep.cjs': keepsDatabase,
      'workflows/daemon/workflow.yaml': {
        steps: [
          {
            run: `setsid sh -c 'echo $$ > pid; exec sleep 600' > "$STATE_DIR/out" 2>&1 & until [ -s pid ]; do sleep 0.01; done`,
          },
        ],
      },
    },
  );
  await p.cli('run', 'daemon');
  const daemon = Number(p.read('workflows/daemon/pid'));
  context.onTestFinished(() => void (isRunning(daemon) && process.kill(daemon)));
  p.start('run', 'main');
  await until(() => p.exists('.countersign/state/main/log') && p.read('.countersign/state/main/log'));

  expect(isRunning(daemon)).toBe(true);
  expect(await p.cli('backup', '../backup', '--json')).toMatchObject({ code: 0, json: { incomplete: [] } });

  expect(p.read('../backup/files/state/main/log')).toMatch(/^true\n/);
  const copy = connect(p.path('../backup/files/state/main/seen.db'), 0);
  expect(copy.prepare('select id from seen').all()).toEqual([{ id: 1 }]);
  copy.close();
});

sqliteTest(
  'a restored run asks before a once step, unless it is known not to have moved since the backup',
  async () => {
    const failsOnce = { run: 'rm failed || { touch failed; false; }' };
    const steps = [{ id: 'pay', run: 'echo paid >> ledger', once: true }, failsOnce];
    const p = workflow(
      { steps: [{ checkpoint: 'Pay?' }, { workflow: 'pay' }] },
      { 'workflows/pay/workflow.yaml': { steps: [{ retry: { attempts: 2, delay: '0s' }, steps }] } },
    );
    await p.json('run', 'main');
    const { path } = await p.json('backup');

    await p.json('restore', path, '--force');
    expect(await answerOpen(p, 'approve')).toMatchObject({ run_status: 'succeeded' });

    for (const _ of [1, 2]) await p.json('restore', path, '--force');
    expect(await answerOpen(p, 'approve')).toMatchObject({ run_status: 'waiting' });
    expect(await p.json('inbox')).toMatchObject([{ kind: 'once', message: expect.stringContaining('restored') }]);
    expect(await answerOpen(p, 'done')).toMatchObject({ run_status: 'succeeded' });
    expect(p.read('workflows/pay/ledger')).toBe('paid\n');
    expect(await p.json('audit')).toMatchObject({ ok: true });
  },
);

sqliteTest('restore replaces a history only when forced, even a damaged one, and keeps it aside', async () => {
  const p = workflow({ steps: [mark('one')] });
  const first = await p.json('run', 'main');
  const { path } = await p.json('backup');
  const second = await p.json('run', 'main');
  writeFileSync(p.path('.countersign/store/countersign.db'), 'not a database'.repeat(100));

  expect(await p.cli('restore', path, '--json')).toMatchObject({ code: 5, json: { error: { code: 'has_history' } } });
  const { replaced } = await p.json('restore', path, '--force');

  expect((await p.json('runs')).map(({ id }) => id)).toEqual([first.id]);
  expect(p.marks()).toEqual(['one']);
  expect(readdirSync(join(replaced, 'runs'))).toContain(second.id);
  expect(p.read(replaced, 'countersign.db')).toContain('not a database');
});

sqliteTest(
  'a backup that is damaged, cut short or too new changes nothing, and lost evidence is reported',
  async () => {
    const [p, copy] = [workflow(GATED), workflow(GATED)];
    const { id } = await p.json('run', 'main');
    const { path } = await p.json('backup', '../backup');
    const [manifest, tables] = ['backup.json', 'tables.jsonl.gz'].map((name) => join(path, name));
    const whole = JSON.parse(p.read(manifest));
    const refusal = async () => (await copy.json('restore', path)).error.code;

    expect((await p.json('backup', path)).error.code).toBe('exists');
    symlinkSync('.countersign', p.path('data'));
    expect((await p.json('backup', 'data/backups/monday')).error.message).toContain('inside what it would copy');
    p.write({ [manifest]: { ...whole, format: 999 } });
    expect(await refusal()).toBe('store_too_new');
    p.write({ [manifest]: { ...whole, tables_sha256: 'other' } });
    expect(await refusal()).toBe('bad_backup');
    rmSync(manifest);
    expect(await refusal()).toBe('bad_backup');
    expect(copy.exists('.countersign')).toBe(false);

    p.write({ [manifest]: whole });
    chmodSync(tables, 0o400);
    rmSync(join(path, 'files/runs', id, 'steps'), { recursive: true });
    expect(await copy.cli('restore', path)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/it is missing.*it has lost \d of the \d files/s),
    });
  },
);

sqliteTest('restore waits for the processes that have the store open', async () => {
  const p = workflow({ steps: [mark('slow', 'sleep 600')] });
  const { path } = await p.json('backup');
  const { child } = p.start('run', 'main');
  await until(() => p.marks().length > 0);

  expect((await p.json('restore', path, '--force')).error).toMatchObject({
    code: 'store_in_use',
    message: expect.stringContaining(String(child.pid)),
  });
});

test('a link that was sent before a backup still opens after the restore, until links are revoked', async () => {
  const hook = await receiver();
  const files = settings([{ webhook: hook.url }], { public_url: 'https://ops.example.com' });
  const [original, copy] = [workflow(GATED, files), workflow(GATED, files)];
  await original.cli('run', 'main');
  const { pathname, search } = new URL(JSON.parse(hook.taken[0].body).data.url);
  const { path } = await original.json('backup');
  await copy.cli('restore', path);
  expect(String(gunzipSync(readFileSync(join(path, 'tables.jsonl.gz'))))).not.toContain(
    original.read(path, 'keys/link-key'),
  );
  const server = await serve(copy);
  const open = async () => (await server.get(pathname + search, { token: null })).status;

  expect(await open()).toBe(200);
  expect((await copy.cli('token', 'revoke', '--links')).code).toBe(0);
  expect(await open()).not.toBe(200);
});

sqliteTest('what was revoked after a backup stays revoked, however often the backup is restored', async () => {
  const p = workflow({ steps: [mark('one')] });
  for (const name of ['stolen', 'safe']) await p.json('token', 'create', name);
  await p.json('passkey', 'invite', 'lead');
  const { path } = await p.json('backup');
  const linkKey = () => {
    const db = connect(p.path('.countersign/store/countersign.db'), 0);
    const secret = db.prepare('select secret from link_key').pluck().get();
    db.close();
    return secret;
  };
  const leakedKey = linkKey();
  await p.json('token', 'revoke', 'stolen');
  await p.json('token', 'revoke', '--links');
  expect(await p.cli('passkey', 'reset', 'lead')).toMatchObject({ code: 0 });

  await p.json('token', 'create', 'later');
  await p.json('token', 'revoke', 'later');
  const [file, log] = ['countersign.db', 'revocations.jsonl'].map((name) => p.path('.countersign/store', name));

  for (const damage of [() => writeFileSync(file, 'not a database'.repeat(100)), () => rmSync(file), () => {}]) {
    damage();
    expect(await p.json('restore', path, '--force')).toMatchObject({
      unconfirmed_credentials: [],
      audit: { ok: true },
    });
    expect(await p.json('token', 'list', '--all')).toContainEqual(
      expect.objectContaining({ name: 'later', status: 'revoked' }),
    );

    expect(await p.json('token', 'list')).toMatchObject([{ name: 'safe' }]);
    expect(linkKey()).not.toBe(leakedKey);
    expect(await p.json('passkey', 'reset', 'lead')).toMatchObject({ error: { message: 'lead has no passkey.' } });
  }

  rmSync(log);
  await p.json('restore', path, '--force');
  expect(await p.json('token', 'list')).toMatchObject([{ name: 'safe' }]);
  expect((await workflow(GATED).cli('restore', path)).stdout).toMatch(
    /no record of what was revoked(?=.*token "stolen")(?=.*passkey code of lead)/s,
  );
});
