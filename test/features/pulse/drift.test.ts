import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { csv, daily, feed, products, renamed, SUM, TOTAL } from './support.ts';

test('a renamed column is caught on that run, though the script exits 0 with a valid shape', async () => {
  const { p, days, write } = await daily(SUM, TOTAL);
  await days(1, feed);
  write(feed(1, renamed));

  const { code, json: run } = await p.cli('run', 'main', '--json');

  expect([code, run.status, run.pulse.status]).toEqual([0, 'succeeded', 'reviewed']);
  const [finding, ...others] = await p.json('findings');
  expect(others).toEqual([]);
  expect(finding).toMatchObject({
    id: expect.stringMatching(/^f-/),
    workflow: 'main',
    step: 'sum',
    module: 'strategy_auditor',
    rule: 'schema-drift',
    subject: 'feed.csv:price',
    severity: 'high',
    status: 'open',
    before: 'price',
    after: 'unit_cost',
    first_run: run.id,
    last_run: run.id,
    count: 1,
  });
  expect(run.pulse.findings).toEqual([finding]);
  const { stdout } = await p.cli('show', finding.id.slice(0, 7));
  expect(stdout).toContain('feed.csv has lost the column "price". It seems to be "unit_cost" now.');
  expect(stdout).toContain('Now empty, zero or gone: stdout:total');
});

test('a lost column that nothing uses is low, and is high if the output changed with it', async () => {
  const byName = { id: 'by-name', run: 'awk -f total.awk feed.csv' };
  const byPlace = { id: 'by-place', run: `awk -F, '{ n += $3 } END { print n }' feed.csv` };
  const { days, findings } = await daily([byName, byPlace], TOTAL);
  await days(3, feed);

  await days(1, (day) => feed(day, ({ sku, price }) => ({ sku, price })));

  const severities = (await findings()).map(({ step, subject, severity }) => `${step} ${subject} ${severity}`);
  expect(severities).toEqual(['by-place feed.csv:stock high', 'by-name feed.csv:stock low']);
});

test('a rerun does not make the next change of output look like harm', async () => {
  const { days, run, findings } = await daily(SUM, TOTAL);
  await days(3, feed);
  await run({}, { after: 60_000 });

  await days(1, (day) => feed(day, ({ sku, price }) => ({ sku, price })));

  expect(await findings()).toMatchObject([{ subject: 'feed.csv:stock', severity: 'low' }]);
});

test('an object is followed, though the only list in it is always empty', async () => {
  const { run, brief } = await daily({ id: 'get', run: 'cat "$R"', env: { R: 'remote' } });
  await run({ remote: '{"price": 12.5, "notes": []}' });

  await run({ remote: '{"cost": 13.5, "notes": []}' });

  expect(await brief()).toEqual(['schema-drift stdout:price open']);
});

test('a lone number that goes to zero is found beside a list that is always empty', async () => {
  const { days, brief } = await daily({ id: 'get', run: 'cat "$R"', env: { R: 'remote' } });

  await days(13, (day) => ({ remote: JSON.stringify({ total: day < 10 ? 100 + day : 0, notes: [] }) }));

  expect(await brief()).toEqual(['field-drift stdout:total open']);
});

test('new columns, and columns in a new order, are no finding', async () => {
  const { days, brief } = await daily(SUM, TOTAL);
  await days(2, feed);

  await days(2, (day) => feed(day, ({ sku, price, stock }) => ({ stock, colour: 'red', price, sku })));

  expect(await brief()).toEqual([]);
});

test('a comment added on the day of the rename hides nothing', async () => {
  const { days, brief } = await daily(SUM, TOTAL);
  await days(2, feed);

  await days(1, (day) => ({ ...feed(day, renamed), 'total.awk': `# Adds up.\n${TOTAL['total.awk']}` }));

  expect(await brief()).toEqual(['schema-drift feed.csv:price open']);
});

test('a fault has one finding and one module, however far its symptoms reach', async () => {
  const pick = { id: 'pick', run: `head -1 feed.csv | grep -q price && cat feed.csv || echo '[]'` };
  const pass = { id: 'pass', run: 'cat', stdin: '${{ steps.pick.text }}' };
  const { days, findings } = await daily([pick, pass]);
  await days(6, feed);

  await days(5, (day) => feed(day, renamed));

  const [finding, ...others] = await findings();
  expect(others).toEqual([]);
  expect(finding).toMatchObject({ step: 'pick', module: 'strategy_auditor', rule: 'schema-drift', count: 5 });
  expect(finding.evidence.filter(({ text }) => text.includes('stdout is empty')).map(({ path }) => path)).toEqual([
    'pick#1',
    'pass#1',
  ]);
});

test('a finding that is left open does not hide a later fault', async () => {
  const { days, brief } = await daily({ id: 'sum', run: 'test -e off || awk -f total.awk feed.csv' }, TOTAL);
  const withoutStock = (day) => feed(day, ({ sku, price }) => ({ sku, price }));
  await days(3, feed);
  await days(4, withoutStock);

  await days(1, (day) => ({ ...withoutStock(day), off: '' }));

  expect(await brief()).toEqual(['empty-output stdout open', 'schema-drift feed.csv:stock open']);
});

test("a fetched file's drift is high at the step whose code uses the field", async () => {
  const fetch = { id: 'fetch', run: 'cp "$SOURCE" "$STEP_OUTPUT_DIR/day.csv"', env: { SOURCE: 'feed.csv' } };
  const sum = { id: 'sum', run: 'awk -f total.awk "$DIR/day.csv"', env: { DIR: '${{ steps.fetch.dir }}' } };
  const { days, findings } = await daily([fetch, sum], TOTAL);
  await days(2, feed);

  await days(1, (day) => feed(day, renamed));

  expect((await findings()).map(({ step, subject, severity }) => [step, subject, severity])).toEqual([
    ['sum', 'steps.fetch/day.csv:price', 'high'],
    ['fetch', 'out/day.csv:price', 'low'],
  ]);
});

test('an output may change its shape with its code, and not without', async () => {
  const { run, brief } = await daily({ id: 'get', run: 'sh get.sh' }, { 'get.sh': 'cat remote' });
  await run({ remote: '{"name": "a", "size": 1}' });

  await run({ remote: '{"name": "a", "bytes": 1}', 'get.sh': 'cat ./remote' });
  expect(await brief()).toEqual([]);

  await run({ remote: '{"name": "a", "bytes": "1 KB"}' });
  expect(await brief()).toEqual(['schema-drift stdout:bytes open']);
});

test('a field deep in JSON is followed, and keys that are data are not', async () => {
  const { days, brief } = await daily({ id: 'read', run: 'wc -c feed.json' });
  const document = (day, change?) => ({
    'feed.json': {
      data: { results: products(day, change) },
      by_day: { [`2030-02-${10 + day}`]: { n: 1 } },
      by_kind: { [`kind-${'abcde'[day % 5]}`]: 1, other: 2 },
      ...(day % 3 === 1 && { notice: 'Closed on Monday' }),
    },
  });
  await days(8, document);
  expect(await brief()).toEqual([]);

  await days(1, (day) => document(day, renamed));

  expect(await brief()).toEqual(['schema-drift feed.json:data.results[].price open']);
});

test.for([
  ['empty', '', 'is empty in all 8 rows'],
  ['zero', '0.00', 'is zero in all 8 rows'],
  ['constant', '9.99', 'is "9.99" in all 8 rows'],
])('a field that was filled and varied goes %s', async ([, price, words]) => {
  const { days, findings } = await daily(SUM, TOTAL);
  await days(5, feed);

  await days(1, (day) => feed(day, (row) => ({ ...row, price })));

  expect(await findings()).toMatchObject([
    { rule: 'field-drift', subject: 'feed.csv:price', severity: 'high', message: expect.stringContaining(words) },
  ]);
});

test('a feed that turns into a web page is one finding', async () => {
  const { days, brief } = await daily(SUM, TOTAL);
  await days(2, feed);

  await days(1, () => ({ 'feed.csv': '<!DOCTYPE html>\n<html><body>Sign in, please</body></html>\n' }));
  expect(await brief()).toEqual(['schema-drift feed.csv open']);

  await days(1, feed);
  expect(await brief()).toEqual(['schema-drift feed.csv resolved']);
});

test('an input that empties or goes is found, when the output does not show it', async () => {
  const { p, days, brief } = await daily({ id: 'sum', run: 'cat feed.csv | awk -f total.awk || true' }, TOTAL);
  await days(4, feed);

  await days(1, () => ({ 'feed.csv': 'sku,price,stock\n' }));
  expect(await brief()).toEqual(['field-drift feed.csv open']);

  await days(1, feed);
  rmSync(p.path('workflows/main/feed.csv'));
  await days(1);
  expect(await brief()).toEqual(['field-drift feed.csv open']);
});

test('a file that is named for its day carries on the history of the last', async () => {
  const { days, brief } = await daily({ id: 'count', run: 'ls inbox | wc -l', reads: ['inbox'] });
  const delivered = (day, change?) => ({ [`inbox/feed-2030-02-${10 + day}.csv`]: csv(products(day, change)) });
  await days(3, delivered);

  await days(1, (day) => delivered(day, renamed));

  expect(await brief()).toEqual(['schema-drift inbox/feed-*.csv:price open']);
});

test('each loop item and each set of inputs has a history of its own', async () => {
  const show = { id: 'show', run: 'cat "$FILE"', env: { FILE: '${{ inputs.site }}-${{ item }}' } };
  const steps = [{ id: 'each', for_each: '["a", "b"]', steps: [show] }];
  const files = { 'x-a': '{"a": 1}', 'x-b': '{"b": 1}', 'y-a': '{"c": 1}', 'y-b': '{"d": 1}' };
  const { run, findings } = await daily({ inputs: { site: { type: 'string' } }, steps }, files);
  for (const site of ['x', 'y', 'x', 'y']) await run({}, { inputs: { site } });
  expect(await findings()).toEqual([]);

  await run({ 'x-b': '{"e": 1}' }, { inputs: { site: 'x' } });
  await run({}, { inputs: { site: 'y' } });

  expect(await findings()).toMatchObject([
    { step: 'each/show', subject: 'stdout:b', status: 'open', message: expect.stringContaining('For the item "b"') },
  ]);
});
