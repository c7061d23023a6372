import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { status } from '../../../src/app/status/status.ts';
import { ENGINE } from '../../../src/core/access/actor.ts';
import { dismiss, findingTrend, undismiss } from '../../../src/features/pulse/index.ts';
import { moveFinding } from '../../../src/features/pulse/store/record-findings.ts';
import { project, REPOSITORY } from '../../support/project.ts';
import { sqliteTest } from '../../support/stores.ts';
import { csv, daily, feed, PERSON, products, renamed, SUM, TOTAL } from './support.ts';

const times = (factor) => (day) => feed(day, (row) => ({ ...row, price: (row.price * factor).toFixed(2) }));

sqliteTest('a change of unit stops the run, is shown with examples and a chart, and can be dismissed', async () => {
  const { p, app, days, brief, findings } = await daily({ ...SUM, on_drift: 'fail' }, TOTAL);
  await days(6, feed);
  expect((await status(app)).workflows[0].pulse.learning).toMatchObject({ runs: 6, runs_needed: 10 });
  expect((await p.cli('status')).stdout).toContain('still learning (6 of 10 runs)');
  await days(4, feed);
  expect((await status(app)).workflows[0].pulse.learning).toBeNull();

  expect(await days(1, times(100))).toMatchObject({ status: 'failed', error: expect.stringContaining('value-drift') });
  expect(await brief()).toEqual(['value-drift feed.csv:price open']);
  const [{ id }] = await findings();
  expect((await p.cli('show', id)).stdout).toMatch(
    /times its usual size.*Example rows\n +sku +price +stock\n +item-\d +\d{4}/s,
  );
  const { measure, points } = await findingTrend(app, id);
  expect([measure, points.map(({ value }) => value > 1000)]).toEqual([
    'median of price',
    [...Array(10).fill(false), true],
  ]);

  await dismiss(app, id, PERSON);
  expect((await days(2, times(100))).status).toBe('succeeded');
  await undismiss(app, id, PERSON);
  expect((await days(1, times(100))).status).toBe('failed');
  await dismiss(app, id, PERSON);
  await days(1, times(-100));
  expect(await brief()).toEqual(['value-drift feed.csv:price open']);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

sqliteTest('a repair for a change of unit resolves its finding only if the output is right again', async () => {
  const { app, days, findings, brief } = await daily(SUM, TOTAL);
  await days(7, feed);
  await days(1, times(1000));
  const [{ id }] = await findings();
  for (const [total, outcome] of [
    ['(total)', 'open'],
    ['total / 1000', 'resolved'],
  ]) {
    await app.store.write((tx) => moveFinding(app, tx, id, { status: 'awaiting_run', by: ENGINE }));
    await days(2, (day) => ({
      ...times(1000)(day),
      'total.awk': TOTAL['total.awk'].replace(', total }', `, ${total} }`),
    }));
    expect(await brief()).toEqual([`value-drift feed.csv:price ${outcome}`]);
  }
});

test('runs that take a new date share a history for each input that recurs', async () => {
  const steps = [{ id: 'get', run: 'cat "$SITE"', env: { SITE: '${{ inputs.site }}', DAY: '${{ inputs.day }}' } }];
  const { app, run, brief, findings } = await daily(
    { inputs: { site: null, day: null }, steps },
    { b: '{"other": 1}' },
  );
  const on = (day, change?) =>
    run({ a: csv(products(day, change)) }, { inputs: { site: 'a', day: `2030-02-0${day}` } });
  await on(1);
  await on(2);
  await run({}, { inputs: { site: 'b', day: '2030-02-02' } });
  expect(await brief()).toEqual([]);
  await on(3, renamed);
  await on(3, renamed);
  expect(await findings()).toMatchObject([{ subject: 'stdout:price', status: 'open', count: 2 }]);
  expect((await findingTrend(app, (await findings())[0].id)).points.map(({ value }) => value)).toEqual([
    100, 100, 0, 0,
  ]);
  await on(4);
  expect(await brief()).toEqual(['schema-drift stdout:price resolved']);
});

sqliteTest('loop items that are new each time share a history, beside one that recurs and keeps its own', async () => {
  const show = { id: 'show', run: 'cat "$ITEM"', env: { ITEM: '${{ item }}' } };
  const steps = [{ id: 'each', for_each: 'inputs.items', steps: [show] }];
  const { run, findings } = await daily({ inputs: { items: { type: 'array' } }, steps }, { summary: '{"open": 3}' });
  const tickets = (day, first = '{"title": "a"}') =>
    run(
      { [`t${day}a`]: first, [`t${day}b`]: '{"title": "b"}' },
      { inputs: { items: ['summary', `t${day}a`, `t${day}b`] } },
    );
  for (let day = 0; day < 4; day++) await tickets(day);
  expect(await findings()).toEqual([]);
  await tickets(4, '{"name": "a"}');
  expect(await findings()).toMatchObject([
    { subject: 'stdout:title', status: 'open', message: expect.stringContaining('"t4a"') },
  ]);
});

sqliteTest('the baselines that version 0.1.0 stored carry on', async () => {
  const p = project();
  execFileSync('tar', ['-xzf', join(REPOSITORY, 'test/store/released/0.1.0.tar.gz'), '-C', p.root]);
  const ofSales = async () => {
    await p.cli('run', 'restock');
    return (await p.json('findings', 'restock', '--all')).map((one) => `${one.subject} ${one.status} ${one.count}`);
  };
  expect(await ofSales()).toEqual(['data/till.csv:units open 3']);
  const till = 'workflows/restock/data/till.csv';
  p.write({ [till]: p.read(till).replace('quantity', 'units') });
  expect(await ofSales()).toEqual(['data/till.csv:units resolved 3']);
});
