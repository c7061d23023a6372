import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { HELD, MINUTE, release, startWorker, startWorkerProcess } from '../features/triggers/support.ts';
import { workflow } from '../support/project.ts';
import { serve } from '../support/serve.ts';
import { until } from '../support/wait.ts';

const SOFT_GATE = { id: 'gate', checkpoint: 'Go on?', auto_advance: { option: 'approve', after: '30s' } };

test('a worker defaults a gate that another process opened, and carries the run on', async () => {
  const p = workflow({ steps: [SOFT_GATE, { run: 'true' }] }).setClock();
  const worker = await startWorker(p);
  const { id } = await p.json('run', 'main', '--no-wait');

  p.advanceClock(30_000);

  expect(await worker.logged('run.succeeded')).toMatchObject({ run: id, workflow: 'main', level: 'info' });
  expect((await p.json('show', id)).decisions[0].decided_by.kind).toBe('timer');
});

test('a worker takes over a run whose runner was killed, and leaves a living one alone', async () => {
  const p = workflow({ steps: [HELD] });
  const runner = p.start('run', 'main');
  await until(() => p.marks().length === 1);
  const worker = await startWorker(p);
  expect((await p.json('runs'))[0].steps[0].attempts).toBe(1);

  await runner.kill();
  await until(() => p.marks().length === 2);
  release(p);

  await worker.logged('run.succeeded');
  expect(p.marks()).toEqual(['start', 'start', 'end']);
});

test('a worker carries on no more runs at once than its limit', async () => {
  const p = workflow({ steps: [SOFT_GATE, HELD] }).setClock();
  for (let run = 0; run < 3; run++) await p.cli('run', 'main', '--no-wait');
  p.advanceClock(30_000);

  const worker = await startWorker(p, '--max-runs', '2');
  await until(() => p.marks().length === 2);

  expect((await p.json('runs')).map(({ status }) => status)).toEqual(['queued', 'running', 'running']);
  release(p);
  await worker.logged('run.succeeded', 3);
});

test('SIGTERM lets a run finish, and starts no other', async () => {
  const p = workflow({ steps: [SOFT_GATE, HELD] }, { 'countersign.yaml': { scheduler: { max_runs: 1 } } }).setClock();
  for (let run = 0; run < 2; run++) await p.cli('run', 'main', '--no-wait');
  const worker = await startWorkerProcess(p.advanceClock(30_000));
  await until(() => p.marks().length === 1);

  worker.kill('SIGTERM');
  await worker.logged('worker.draining');
  release(p);

  expect((await worker.done).code).toBe(0);
  expect((await p.json('runs')).map(({ status }) => status)).toEqual(['queued', 'succeeded']);
});

test.for([
  ['the time to drain is over', '100ms', 1],
  ['a second signal comes', '1h', 2],
])('a run is interrupted and left queued when %s', async ([, drain, signals]) => {
  const p = workflow({ steps: [SOFT_GATE, HELD] }, { 'countersign.yaml': { scheduler: { drain } } }).setClock();
  await p.cli('run', 'main', '--no-wait');
  const worker = await startWorkerProcess(p.advanceClock(30_000));
  await until(() => p.marks().length === 1);

  worker.kill('SIGTERM');
  await worker.logged('worker.draining');
  if (signals === 2) worker.kill('SIGTERM');

  expect((await worker.done).code).toBe(0);
  expect((await p.json('runs'))[0]).toMatchObject({ status: 'queued', error: 'Interrupted by SIGTERM.' });
});

test("a server's status follows new runs, retries and edits, though it remembers what it has read", async () => {
  const p = workflow({ steps: [{ run: 'test -e ready' }] });
  const server = await serve(p);
  const main = async () => (await server.get('/api/status')).json.workflows[0];
  expect(await main()).toMatchObject({ recent: [], errors: 0 });

  const { id } = await p.json('run', 'main');
  expect((await main()).recent).toEqual(['failed']);
  await p.write({ 'workflows/main/ready': '' }).cli('retry', id);
  expect((await main()).recent).toEqual(['succeeded']);

  p.write({ 'workflows/main/workflow.yaml': 'steps: [' });
  expect((await main()).errors).toBe(1);
});

test('a worker leaves a retry to the command that asked for it', async () => {
  const p = workflow({ steps: [{ run: 'test -e ready' }] });
  const worker = await startWorker(p);
  const { id } = await p.json('run', 'main');

  for (let retry = 0; retry < 3; retry++) expect(await p.json('retry', id)).toMatchObject({ status: 'failed' });
  p.write({ 'workflows/main/ready': '' });

  expect(await p.json('retry', id)).toMatchObject({ status: 'succeeded' });
  expect(worker.log().filter(({ run }) => run === id)).toEqual([]);
  expect((await p.json('audit')).damage).toEqual([]);
});

test("a run whose timer falls due does not wait for its own reviewers' turns", async () => {
  const settings = {
    agents: { slow: { command: 'sleep 600' } },
    pulse: { agent: 'slow' },
    scheduler: { drain: '100ms' },
  };
  const steps = [{ run: 'echo "CONCERNS: It is odd."' }, SOFT_GATE];
  const p = workflow({ schedule: '* * * * *', steps }, { 'countersign.yaml': settings }).setClock();
  const worker = await startWorker(p);
  p.advanceClock(MINUTE);
  const { run } = await worker.logged('run.waiting');
  const review = await until(() => readdirSync(p.path('.countersign/runs')).find((id) => id !== run));
  await until(() => p.exists('.countersign/runs', review, 'steps'));
  expect(await p.json('resume', review)).toMatchObject({ error: { code: 'side_run' } });

  p.advanceClock(30_000);

  await worker.logged('run.succeeded');
});
