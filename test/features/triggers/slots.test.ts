import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { sqliteTest } from '../../support/stores.ts';
import { until } from '../../support/wait.ts';
import { HELD, HOUR, MARK, MINUTE, outcomes, release, startWorker, startWorkerProcess } from './support.ts';

const hourly = (keys = {}) => workflow({ schedule: { cron: '0 * * * *', ...keys }, steps: [MARK] }).setClock();

test('a new schedule catches up on nothing, and then fires at its slot with its inputs', async () => {
  const p = workflow({
    schedule: { cron: '0 10 * * *', timezone: 'Europe/Paris', inputs: { topic: 'tides' } },
    inputs: { topic: { type: 'string' } },
    steps: [{ run: 'echo "$TOPIC" >> "$STATE_DIR/marks"', env: { TOPIC: '${{ inputs.topic }}' } }],
  }).setClock('2030-01-07T09:00:30Z');
  const worker = await startWorker(p);
  expect((await p.json('status')).workflows[0].next_fire).toBe('2030-01-08T09:00:00.000Z');

  p.setClock('2030-01-08T09:00:00Z');
  const { run } = await worker.logged('run.succeeded');

  expect(p.marks()).toEqual(['tides']);
  expect((await p.json('schedules'))[0].slots).toMatchObject([{ outcome: 'started', run }]);
  expect((await p.json('audit')).damage).toEqual([]);
});

test.for([
  ['latest', ['missed 71', 'started 1'], 1],
  ['none', ['missed 72'], 0],
])('after three days asleep, catch_up: %s records the other slots as missed', async ([catch_up, expected, runs]) => {
  const p = hourly({ catch_up });
  const worker = await startWorker(p);

  p.advanceClock(72 * HOUR + 30 * MINUTE);
  await worker.logged(runs ? 'run.succeeded' : 'slot.missed');

  expect(await outcomes(p)).toEqual(expected);
  expect((await p.json('status')).workflows[0]).toMatchObject({
    missed: 72 - runs,
    recent: Array(runs).fill('succeeded'),
  });
});

test('catch_up: all runs every slot, one after another', async () => {
  const run = 'echo "start $ID" >> "$STATE_DIR/marks"; sleep 0.05; echo "end $ID" >> "$STATE_DIR/marks"';
  const steps = [{ run, env: { ID: '${{ run.id }}' } }];
  const p = workflow({ schedule: { cron: '0 * * * *', catch_up: 'all' }, steps }).setClock();
  await (await startWorker(p)).stop();

  const worker = await startWorker(p.advanceClock(3 * HOUR));
  await worker.logged('run.succeeded', 3);

  const runsOf = (event: string) => worker.log(event).map(({ run }) => run);
  expect(p.marks()).toEqual(runsOf('slot.started').flatMap((id) => [`start ${id}`, `end ${id}`]));
  // A run's end is logged after its review, and the next run does not wait for that.
  expect(runsOf('run.succeeded').sort()).toEqual(runsOf('slot.started').sort());
});

sqliteTest('catch_up: all takes the latest 100 slots, and no more than 100 runs are ever queued', async () => {
  const p = workflow({ schedule: { cron: '0 * * * *', catch_up: 'all', overlap: 'queue' }, steps: [HELD] }).setClock();
  const worker = await startWorker(p.write({ 'countersign.yaml': { scheduler: { drain: '1ms' } } }));

  p.advanceClock(103 * HOUR);
  await worker.logged('slot.started', 100);
  await until(() => p.marks().length > 0);
  p.advanceClock(2 * HOUR);
  await worker.logged('slot.skipped');

  expect(await outcomes(p)).toEqual(['missed 3', ...Array(101).fill('started 1'), 'skipped 1']);
});

test('a clock set back repeats nothing, even for a schedule that is taken out and put back', async () => {
  const p = hourly();
  const file = p.read('workflows/main/workflow.yaml');
  const worker = await startWorker(p);
  p.advanceClock(HOUR);
  await worker.logged('run.succeeded');

  p.advanceClock(-5 * HOUR).write({ 'workflows/main/workflow.yaml': { steps: [MARK] } });
  await worker.logged('schedule.removed');
  p.write({ 'workflows/main/workflow.yaml': file });

  expect(await worker.logged('schedule.added', 2)).toMatchObject({ next: '2030-01-07T11:00:00.000Z' });
  p.advanceClock(6 * HOUR);
  await worker.logged('run.succeeded', 2);
  expect(await outcomes(p)).toEqual(['started 1', 'started 1']);
});

test('with two workers, each slot has one outcome and one run', async () => {
  const p = hourly({ catch_up: 'all' });
  const workers = [await startWorkerProcess(p), await startWorkerProcess(p)];
  expect((await p.json('status')).workers.map(({ pid }) => pid).sort()).toEqual(
    workers.map(({ child }) => child.pid).sort(),
  );

  await Promise.all(workers.map(({ child }) => child.kill('SIGSTOP')));
  p.advanceClock(12 * HOUR);
  for (const { child } of workers) child.kill('SIGCONT');
  await until(() => new Set(workers.flatMap(({ log }) => log('run.succeeded').map(({ run }) => run))).size >= 12);

  expect(await outcomes(p)).toEqual(Array(12).fill('started 1'));
  expect(p.marks()).toHaveLength(12);
  expect(workers.flatMap(({ log }) => log()).filter(({ level }) => level === 'error')).toEqual([]);
});

sqliteTest('killed on either side of any commit, a scheduler neither loses nor repeats a slot', async () => {
  const p = hourly();
  await (await startWorker(p)).stop();
  const kills = ['2', '3', '4'].flatMap((commit) => [`before ${commit}`, `after ${commit}`]);

  for (const kill of kills) {
    expect((await p.advanceClock(3 * HOUR).killedAtCommit(kill, 'worker')).signal).toBe('SIGKILL');
    const worker = await startWorker(p);
    await worker.logged('run.succeeded');
    await worker.stop();
  }

  expect(await outcomes(p)).toEqual(kills.flatMap(() => ['missed 2', 'started 1']));
  expect(await p.json('runs')).toHaveLength(kills.length);
});

sqliteTest('a scheduler that takes over a catch-up queues its last slot too, though that one is on time', async () => {
  const p = workflow({ schedule: { cron: '0 * * * *', catch_up: 'all' }, steps: [HELD] }).setClock();
  await (await startWorker(p)).stop();
  expect((await p.advanceClock(2 * HOUR).killedAtCommit('after 2', 'worker')).signal).toBe('SIGKILL');
  expect(await outcomes(p)).toEqual(['started 1']);

  await startWorker(p);
  await until(async () => (await outcomes(p)).length === 2);

  expect(await outcomes(p)).toEqual(['started 1', 'started 1']);
  release(p);
});

test('slots in a pause are skipped and never caught up on, whether or not a scheduler saw them', async () => {
  const p = hourly();
  const first = await startWorker(p);
  await p.cli('pause', 'main');
  p.advanceClock(HOUR);
  await first.logged('slot.skipped');
  await first.stop();
  await p.cli('pause');
  expect(await p.json('unpause', 'main')).toMatchObject({ changed: true, also_paused: ['the fleet'] });
  expect(await p.json('status')).toMatchObject({ paused: true, warnings: [], workflows: [{ next_fire: null }] });

  await p.advanceClock(2 * HOUR + MINUTE).cli('unpause');
  const second = await startWorker(p);
  await second.logged('slot.skipped');
  p.advanceClock(HOUR);
  await second.logged('run.succeeded');

  expect(await outcomes(p)).toEqual(['skipped 1', 'skipped 2', 'started 1']);
  expect((await p.json('audit')).damage).toEqual([]);
});

test('status warns when there are schedules and the scheduler has died', async () => {
  const p = hourly();
  const worker = await startWorkerProcess(p);
  expect(await p.json('status')).toMatchObject({ warnings: [], workers: [{ started_at: '2030-01-07T09:00:00.000Z' }] });

  await worker.kill();
  await until(async () => (await p.json('status')).workers.length === 0);

  const { stdout } = await p.advanceClock(3 * HOUR).cli('status');
  expect(stdout).toContain('No scheduler is running');
  expect(stdout).toContain('was due 2h ago');
});

test('a workflow that is deleted stops firing, and one that is added needs no restart', async () => {
  const p = hourly();
  const worker = await startWorker(p);

  p.write({ 'workflows/other/workflow.yaml': p.read('workflows/main/workflow.yaml') });
  rmSync(p.path('workflows/main'), { recursive: true });
  await worker.logged('schedule.removed');
  await worker.logged('schedule.added', 2);
  p.advanceClock(HOUR);

  await worker.logged('run.succeeded');
  expect((await p.json('runs')).map((run) => run.workflow)).toEqual(['other']);
});
