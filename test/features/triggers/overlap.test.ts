import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { until } from '../../support/wait.ts';
import { HELD, HOUR, outcomes, release, startWorker } from './support.ts';

/** A worker whose first scheduled run is in the middle of its step. */
async function busy(schedule, more = {}) {
  const p = workflow({ schedule, steps: [HELD], ...more }).setClock();
  const worker = await startWorker(p);
  p.advanceClock(HOUR);
  await until(() => p.marks().length === 1);
  return { p, worker };
}

const statuses = async (p) => (await p.json('runs')).toReversed().map(({ status }) => status);

test('by default a slot is skipped while a run is active', async () => {
  const { p, worker } = await busy({ cron: '0 * * * *' });

  p.advanceClock(HOUR);

  expect((await worker.logged('slot.skipped')).message).toContain(worker.log('slot.started')[0].run);
  expect(await outcomes(p)).toEqual(['started 1', 'skipped 1']);
  release(p);
});

test('overlap: queue starts the run when the active one ends, and not while it is paused', async () => {
  const { p, worker } = await busy({ cron: '0 * * * *', overlap: 'queue' });
  p.advanceClock(HOUR);
  const { run } = await worker.logged('slot.started', 2);
  expect(await p.cli('resume', run)).toMatchObject({ code: 5, stderr: expect.stringContaining('queued behind') });

  await p.cli('pause');
  release(p);
  await worker.logged('run.succeeded');
  expect((await p.cli('resume', run)).stderr).toContain('main is paused');
  await p.cli('unpause');

  await worker.logged('run.succeeded', 2);
  expect(p.marks()).toEqual(['start', 'end', 'start', 'end']);
});

test('overlap: replace ends the active run, finally steps and all, before the new one starts', async () => {
  const cleanup = [{ run: 'sleep 0.2; echo cleaned >> "$STATE_DIR/marks"' }];
  const { p } = await busy({ cron: '0 * * * *', overlap: 'replace' }, { finally: cleanup });

  p.advanceClock(HOUR);
  await until(() => p.marks().length === 3);

  expect(p.marks()).toEqual(['start', 'cleaned', 'start']);
  expect(await statuses(p)).toEqual(['cancelled', 'running']);
  release(p);
});

test('overlap: allow runs them side by side', async () => {
  const { p } = await busy({ cron: '0 * * * *', overlap: 'allow' });

  p.advanceClock(HOUR);
  await until(() => p.marks().length === 2);

  expect(await statuses(p)).toEqual(['running', 'running']);
  release(p);
});

test('schedules with different inputs take turns, and do not skip each other', async () => {
  const schedule = ['eu', 'us'].map((region) => ({ cron: '0 * * * *', inputs: { region } }));
  const { p, worker } = await busy(schedule, { inputs: { region: {} } });

  await worker.logged('slot.started', 2);
  release(p);

  await worker.logged('run.succeeded', 2);
  expect(p.marks()).toEqual(['start', 'end', 'start', 'end']);
});

test('a run that only waits overlaps nothing, and when answered it queues behind the active one', async () => {
  const p = workflow({
    schedule: { cron: '0 * * * *' },
    steps: [{ id: 'gate', checkpoint: 'Go on?' }, HELD],
  }).setClock();
  const worker = await startWorker(p);
  for (const slot of [1, 2]) {
    p.advanceClock(HOUR);
    await worker.logged('run.waiting', slot);
  }
  const [older, newer] = await p.json('inbox');
  for (const { id } of [older, newer]) await p.cli('show', id);
  const answering = p.start('approve', newer.id);
  await until(() => p.marks().length === 1);

  expect(await p.json('approve', older.id)).toMatchObject({ status: 'decided', run_status: 'queued' });

  release(p);
  await answering.done;
  await until(async () => (await statuses(p)).every((status) => status === 'succeeded'));
  expect(p.marks()).toEqual(['start', 'end', 'start', 'end']);
});

test('a queued run can be cancelled without waiting its turn', async () => {
  const { p, worker } = await busy({ cron: '0 * * * *', overlap: 'queue' });
  p.advanceClock(HOUR);
  const { run } = await worker.logged('slot.started', 2);

  await p.cli('cancel', run);

  expect(await statuses(p)).toEqual(['running', 'cancelled']);
  release(p);
});
