import { expect, test } from 'vitest';
import { repairsOf } from '../../../src/features/pulse/operations/repair.ts';
import type { TestProject } from '../../support/project.ts';
import { scriptedModel } from '../../support/scripted-model.ts';
import { sqliteTest } from '../../support/stores.ts';
import { until } from '../../support/wait.ts';
import { receiver, settings } from '../notify/support.ts';
import { daily, feed, renamed, SUM, TOTAL } from '../pulse/support.ts';
import {
  contractOf,
  isKilledAt,
  note,
  notesOf,
  onContract,
  promptsOf,
  results,
  rung,
  scriptAgent,
  TURN,
  UNTIL_GO,
} from '../upgrades/support.ts';
import { HOUR, MINUTE, startWorker } from './support.ts';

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

/** Makes an agent a scripted model that is at a usage limit for two hours, and then runs a command. */
async function limitAgent(p: TestProject, shell: string, name = 'default') {
  let isLimited = true;
  const model = await scriptedModel(() =>
    isLimited ? [{ status: 429, message: 'Usage limit reached.', retryAfter: 7200 }] : [{ shell }, 'Done.'],
  );
  p.write({ 'countersign.yaml': { agents: { [name]: { model: 'scripted', base_url: model.url } } } });
  return () => {
    isLimited = false;
    return p.advanceClock(3 * HOUR);
  };
}

test('a worker carries on a trigger whose upgrade parked at a usage limit', async () => {
  const p = onContract('1', rung('1', '2', { steps: TURN })).setClock();
  const reset = await limitAgent(p, 'touch done-2');
  const { id, status } = await p.json('run', 'main', '--no-wait');

  await (await startWorker(reset())).logged('run.succeeded');

  expect([status, results(await p.json('show', id))]).toEqual(['waiting', ['2 applied']]);
});

test('a worker carries on an upgrade command that parked at a draft, which a trigger meanwhile leaves alone', async () => {
  const p = onContract('1', rung('1', '2', { steps: TURN, draft: true })).setClock();
  const reset = await limitAgent(p, 'touch done-2');
  expect(await p.json('upgrade', 'main')).toMatchObject({ status: 'waiting' });
  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', contract: '1' });

  const { run } = await (await startWorker(reset())).logged('run.resumed');

  expect(await p.json('upgrades', 'main')).toMatchObject([{ contract: '2', attempts: [{ run, result: 'applied' }] }]);
});

test('a worker ends an upgrade whose command was killed, though the ladder is broken, and the next trigger starts it afresh', async () => {
  const ladder = rung('1', '2', { steps: [{ run: 'touch done-2' }, { run: `${note('begun')}; ${UNTIL_GO}` }] });
  const p = onContract('1', ladder);
  const upgrading = p.start('upgrade', 'main');
  await until(() => notesOf(p).length > 0);
  await upgrading.kill();

  const { run } = await (await startWorker(p.write({ 'upgrades/2.yaml': 'from: [' }))).logged('run.cut_off');

  expect(await p.write(ladder).json('upgrades', 'main')).toMatchObject([
    { status: 'owes', attempts: [{ run, result: 'deferred' }] },
  ]);
  p.write({ go: '' });
  expect(results(await p.json('run', 'main'))).toEqual(['2 applied']);
});

sqliteTest('a worker finishes a promotion that a kill has torn', async () => {
  const p = onContract('1', rung('1', '2'));
  expect([await isKilledAt(p, 'renameSync', 'upgrade', 'main'), contractOf(p)]).toEqual([true, '1']);

  await startWorker(p);

  await until(() => contractOf(p) === '2');
  expect(p.exists('workflows/main/done-2')).toBe(true);
});

test('a worker ends a repair whose command was killed, and carries on one that parked beside it', async () => {
  const { p, app, days, findings } = await daily([SUM, { ...SUM, id: 'again' }], TOTAL);
  await days(1, feed);
  await days(1, (day) => feed(day, renamed));
  const [parked, killed] = (await findings()).filter(({ rule }) => rule === 'schema-drift');
  const reset = await limitAgent(p, 'echo "# Mended" >> total.awk', 'limited');
  const limited = p.read('countersign.yaml');
  await p.cli('repair', parked.id);
  const repairing = scriptAgent(p, 'sleep 600').start('repair', killed.id);
  await until(() => promptsOf(p).length > 0);
  await repairing.kill();

  const worker = await startWorker(reset().write({ 'countersign.yaml': limited }));
  await Promise.all([worker.logged('run.cut_off'), worker.logged('run.resumed')]);

  expect(await repairsOf(app, killed.id)).toMatchObject([{ status: 'failed', reason: 'It was cut off.' }]);
  expect(await repairsOf(app, parked.id)).toMatchObject([{ status: 'proposed' }]);
});
