import { expect, test } from 'vitest';
import { sqliteTest } from '../../support/stores.ts';
import { csv, DAY_MS, daily, feed, noise, products, SUM, TOTAL } from './support.ts';

const measured = (metric) => ({ id: 'get', run: 'cat "$R"', env: { R: 'remote' }, metrics: { sales: metric } });
const sales = (value, day) => ({ remote: JSON.stringify({ sales: value, day }) });

sqliteTest('a year of a healthy source raises nothing: noise, weekends, a growing total and sparse notes', async () => {
  const metrics = { total: { value: 'self.json.total', goal: 'up' } };
  const { days, brief } = await daily({ ...SUM, metrics }, TOTAL);
  const on = (day) =>
    products(day).map((row, i) => ({
      ...row,
      price: Math.round((day % 7 > 4 ? 20 : 50) * (0.8 + 0.4 * noise(day, i, 1))),
      sold_ever: day * (10 + i),
      notes: noise(day, i, 2) < 0.04 ? 'recounted' : '',
    }));

  await days(365, (day) => ({ 'feed.csv': csv(on(day)) }));

  expect(await brief()).toEqual([]);
});

test('a constant script on constant input raises nothing, at any age', async () => {
  const { run, brief } = await daily([SUM, { id: 'hello', run: 'echo hello' }], { ...TOTAL, ...feed(0) });

  for (let month = 0; month < 25; month++) await run({}, { after: 30 * DAY_MS });

  expect(await brief()).toEqual([]);
});

test('quick reruns raise nothing, and do not blunt the rule', async () => {
  const { days, run, brief } = await daily(SUM, TOTAL);
  await days(12, feed);

  for (let rerun = 0; rerun < 6; rerun++) await run({}, { after: 60_000 });
  await days(1, feed);
  expect(await brief()).toEqual([]);

  await days(3);
  expect(await brief()).toEqual(['stale-source feed.csv open']);
});

test('a count that slows and then rests on a plateau raises nothing', async () => {
  const { days, brief } = await daily({ id: 'count', run: 'head -1 feed.txt' });
  const counts = [1, 3, 6, 7, 9, 12, 13, 13, 15, 16, 18, 18, 18, 19, 21, 22];

  await days(40, (day) => ({ 'feed.txt': `${counts[day] ?? 22}\nothers: ${day}\n` }));

  expect(await brief()).toEqual([]);
});

test("a count of an input's rows may rest while they do, and not while they grow", async () => {
  const { days, brief } = await daily({ id: 'count', run: 'head -20 feed.txt | wc -l' });
  const lines = (count, day) => ({ 'feed.txt': `seen ${day}\n`.repeat(count) });
  await days(17, (day) => lines(9 + Math.min(day, 11), day));
  expect(await brief()).toEqual([]);

  await days(3, (day) => lines(9 + day, day));

  expect(await brief()).toEqual(['unchanged-output stdout open']);
});

test('a source that freezes is stale, though each result has a fresh timestamp', async () => {
  const { days, findings } = await daily({ id: 'get', run: 'cat "$R"', env: { R: 'remote' } });
  const stamped = (day, content) => {
    const at = new Date(Date.UTC(2030, 0, day, 7, day));
    const times = { at: at.toISOString(), sent: at.toUTCString(), epoch: at.getTime() };
    return { remote: JSON.stringify({ ...times, took: day, items: products(content) }) };
  };
  await days(12, (day) => stamped(day, day));

  await days(3, (day) => stamped(day, 11));

  expect(await findings()).toMatchObject([
    { module: 'strategy_auditor', rule: 'stale-source', subject: 'stdout', before: 'changed about every 1d' },
  ]);
});

test('a source that rests at weekends and holidays is stale only when it rests far longer', async () => {
  const { days, brief } = await daily(SUM, TOTAL);
  await days(33, (day) => (day % 7 > 4 || day === 28 ? {} : feed(day)));
  expect(await brief()).toEqual([]);

  await days(7);

  expect(await brief()).toEqual(['stale-source feed.csv open']);
});

test('a metric that falls is a finding until it is back, however long it stays down', async () => {
  const { days, brief, findings } = await daily(measured({ value: 'self.json.sales', goal: 'up' }));
  const around = (level) => (day) => sales(Math.round(level * (0.95 + noise(day) / 10)), day);
  await days(10, around(200));

  await days(5, around(100));
  expect(await findings()).toMatchObject([{ rule: 'outcome-decline', before: expect.stringMatching(/^(19|20)\d/) }]);
  await days(40, around(100));
  expect(await brief()).toEqual(['outcome-decline sales open']);

  await days(5, around(200));
  expect(await brief()).toEqual(['outcome-decline sales resolved']);
});

test('a fall is no finding if the code changed, if it is the goal, or if the target is still met', async () => {
  const step = (id, run, keys) => ({ ...measured({ value: 'self.json.sales', ...keys }), id, run });
  const { days, brief } = await daily([
    step('edited', 'sh get.sh', { goal: 'up' }),
    step('meant', 'cat "$R"', { goal: 'down' }),
    step('enough', 'cat "$R"', { goal: 'up', target: 90 }),
  ]);

  await days(20, (day) => ({ ...sales(day < 10 ? 200 : 100, day), 'get.sh': `cat "$R" # ${day < 10}` }));

  expect(await brief()).toEqual([]);
});

test('a metric that stops short of its target is flat, and one that still climbs is not', async () => {
  const { days, brief } = await daily(measured({ value: 'self.json.sales', goal: 'up', target: 100 }));
  await days(20, (day) => sales(day * 3, day));
  expect(await brief()).toEqual([]);

  await days(12, (day) => sales(60, day));
  expect(await brief()).toEqual(['outcome-flat sales open']);

  await days(4, (day) => sales(101, day));
  expect(await brief()).toEqual(['outcome-flat sales resolved']);
});
