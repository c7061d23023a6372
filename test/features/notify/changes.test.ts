import { expect, test } from 'vitest';
import { project, workflow } from '../../support/project.ts';
import { sqliteTest } from '../../support/stores.ts';
import { HOUR, MARK, MINUTE, outcomes, startWorker } from '../triggers/support.ts';
import { FRAGILE, fault, receiver, settings } from './support.ts';

test('100 failures alike, with a restart midway, send one notice; another failure and the recovery each send one', async () => {
  const hook = await receiver();
  const schedule = { cron: '* * * * *', catch_up: 'all' };
  const files = { ...settings([{ webhook: hook.url }], { sandbox: 'off' }), ...fault('HTTP 503') };
  const p = workflow({ schedule, steps: [FRAGILE] }, files).setClock();

  for (let half = 0; half < 2; half++) {
    const worker = await startWorker(p);
    p.advanceClock(50 * MINUTE);
    await worker.logged('run.failed', 50);
    await worker.stop();
  }
  expect(hook.types()).toEqual(['run.failed']);

  await p.write(fault('HTTP 404')).cli('run', 'main');
  await p.write(fault('')).cli('run', 'main');
  await p.cli('run', 'main');

  expect(hook.types()).toEqual(['run.failed', 'run.failed', 'run.recovered']);
  expect(JSON.parse(hook.taken[1].body).data.text).toContain('HTTP 404');
});

test("a healthy run and a stopped one are quiet, and a child's failure is told once, as its parent's", async () => {
  const hook = await receiver();
  const p = project({
    ...settings([{ webhook: hook.url }]),
    'workflows/fine/workflow.yaml': { steps: [MARK] },
    'workflows/halts/workflow.yaml': { steps: [{ stop: 'stopped' }] },
    'workflows/parent/workflow.yaml': { steps: [{ workflow: 'child' }] },
    'workflows/child/workflow.yaml': { steps: [{ run: 'false' }] },
  });

  for (const name of ['fine', 'halts', 'parent']) await p.cli('run', name);

  expect(hook.taken.map(({ body }) => JSON.parse(body).data.title)).toEqual(['parent failed']);
});

test('a failure that nobody was told of is news to the first target', async () => {
  const hook = await receiver();
  const p = workflow({ steps: [{ run: 'false' }] });
  await p.cli('run', 'main');

  await p.write(settings([{ webhook: hook.url }])).cli('run', 'main');

  expect(hook.types()).toEqual(['run.failed']);
});

test('each visit to a gate sends its notice, however alike they are', async () => {
  const hook = await receiver();
  const p = workflow({ steps: [{ checkpoint: 'Go on?' }] }, settings([{ webhook: hook.url }]));

  for (let run = 0; run < 2; run++) await p.cli('run', 'main');

  const asked = hook.taken.map(({ body }) => JSON.parse(body).data.decision.id);
  expect(asked).toEqual((await p.json('inbox')).map(({ id }) => id));
  expect(asked).toHaveLength(2);
});

sqliteTest('a failure is told even if the runner is killed as it records it', async () => {
  const hook = await receiver();
  const p = workflow({ steps: [{ stop: 'failed' }] }, settings([{ webhook: hook.url }]));
  await p.cli('pause');

  for (let commit = 1; (await p.json('runs'))[0]?.status !== 'failed'; commit++) {
    expect((await p.killedAtCommit(`after ${commit}`, 'run', 'main')).signal).toBe('SIGKILL');
  }
  expect(hook.taken).toEqual([]);

  await p.cli('notices', '--retry');
  expect(hook.types()).toEqual(['run.failed']);
});

test('a broken workflow is reported once and stops no other, and mending it needs no restart', async () => {
  const hook = await receiver();
  const sound = { schedule: { cron: '0 * * * *' }, steps: [MARK] };
  const p = workflow(sound, {
    ...settings([{ webhook: hook.url }]),
    'workflows/other/workflow.yaml': sound,
  }).setClock();
  const first = await startWorker(p);
  p.write({ 'workflows/main/workflow.yaml': 'steps: [' });
  await hook.took(1);
  p.advanceClock(HOUR);
  expect(await first.logged('run.succeeded')).toMatchObject({ workflow: 'other' });
  await first.logged('slot.failed');
  await first.stop();
  const second = await startWorker(p);
  await second.logged('definition.broken');

  p.write({ 'workflows/main/workflow.yaml': sound });
  await hook.took(2);
  p.advanceClock(HOUR);
  await second.logged('run.succeeded', 2);

  expect(first.log('definition.broken')).toMatchObject([{ message: expect.stringContaining('main/workflow.yaml:1:') }]);
  expect(hook.types()).toEqual(['definition.broken', 'definition.mended']);
  expect(await outcomes(p)).toEqual(['failed 1', 'started 1']);
});

test('a bad edit to the settings is told to the targets that they last had, and silences the heartbeat', async () => {
  const [hook, monitor] = [await receiver(), await receiver()];
  const good = settings([{ webhook: hook.url }], { heartbeat_url: { secret: 'PING_URL' } });
  const p = workflow({ steps: [MARK] }, { ...good, '.env': `PING_URL=${monitor.url}` }).setClock();
  await startWorker(p);
  await monitor.took(1);

  p.write({ 'countersign.yaml': `${p.read('countersign.yaml')}\nsandbox: maybe\n` }).advanceClock(MINUTE);
  await hook.took(1);
  expect(JSON.parse(hook.taken[0].body)).toMatchObject({ type: 'definition.broken', data: { workflow: null } });
  expect(monitor.taken).toHaveLength(1);

  p.write({ 'countersign.yaml': p.read('countersign.yaml').replace('maybe', 'auto') });
  expect(await monitor.took(2)).toMatchObject({ method: 'GET' });
});
