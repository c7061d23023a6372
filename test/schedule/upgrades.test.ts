import { expect, test } from 'vitest';
import { repairsOf } from '../../src/app/repair/repair.ts';
import { receiver, settings } from '../notices/support.ts';
import { daily, feed, renamed, SUM, TOTAL } from '../pulse/support.ts';
import { scriptedModel } from '../support/scripted-model.ts';
import { until } from '../support/wait.ts';
import { onContract, promptsOf, results, rung, scriptAgent, TURN } from '../upgrades/support.ts';
import { HELD, HOUR, MINUTE, release, startWorker } from './support.ts';

test('slots that meet a block count one strike an hour, and send one notice', async () => {
  const hook = await receiver();
  const files = { ...rung('1', '2', { steps: [{ run: 'false' }] }), ...settings([{ webhook: hook.url }]) };
  const p = onContract('1', files, { schedule: '* * * * *' }).setClock();
  const worker = await startWorker(p);

  for (const [index, ms] of [MINUTE, MINUTE, HOUR].entries()) {
    p.advanceClock(ms);
    await worker.logged('run.blocked', index + 1);
  }
  const { stderr } = await worker.stop();

  expect((await p.json('upgrades', 'main'))[0].stuck.strikes).toBe(2);
  expect(hook.types()).toEqual(['decision.opened']);
  expect(
    stderr
      .trim()
      .split('\n')
      .filter((line) => !line.startsWith('{')),
  ).toEqual([]);
});

test('a worker carries on a trigger whose upgrade parked at a usage limit', async () => {
  let isLimited = true;
  const model = await scriptedModel(() =>
    isLimited
      ? [{ status: 429, message: 'Usage limit reached.', retryAfter: 7200 }]
      : [{ shell: 'touch done-2' }, 'Done.'],
  );
  const agents = { default: { model: 'scripted', base_url: model.url } };
  const p = onContract('1', { ...rung('1', '2', { steps: TURN }), 'countersign.yaml': { agents } }).setClock();
  const { id, status } = await p.json('run', 'main', '--no-wait');
  isLimited = false;

  await (await startWorker(p.advanceClock(3 * HOUR))).logged('run.succeeded');

  expect([status, results(await p.json('show', id))]).toEqual(['waiting', ['2 applied']]);
});

test('a worker ends an upgrade whose command was killed, and the next trigger starts it afresh', async () => {
  const p = onContract('1', rung('1', '2', { steps: [{ run: 'touch done-2' }, HELD] }));
  const upgrading = p.start('upgrade', 'main');
  await until(() => p.marks().includes('start'));
  await upgrading.kill();

  const { run } = await (await startWorker(p)).logged('run.cut_off');

  expect(await p.json('upgrades', 'main')).toMatchObject([{ status: 'owes', attempts: [{ run, result: 'deferred' }] }]);
  release(p);
  expect(results(await p.json('run', 'main'))).toEqual(['2 applied']);
});

test('a worker ends a repair whose command was killed', async () => {
  const { p, app, days, findings } = await daily(SUM, TOTAL);
  await days(5, feed);
  await days(1, (day) => feed(day, renamed));
  const { id } = (await findings()).find(({ rule }) => rule === 'schema-drift');
  const repairing = scriptAgent(p, 'sleep 600').start('repair', id);
  await until(() => promptsOf(p).length > 0);
  await repairing.kill();

  await (await startWorker(p)).logged('run.cut_off');

  expect(await repairsOf(app, id)).toMatchObject([{ status: 'failed', reason: 'It was cut off.' }]);
});
