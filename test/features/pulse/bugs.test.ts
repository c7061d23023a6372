import { expect, test } from 'vitest';
import { csv, daily, feed, products } from './support.ts';

const RELAY = { id: 'get', run: 'cat "$REMOTE"', env: { REMOTE: 'remote' } };
const rows = (day) => ({ remote: JSON.stringify(products(day)) });

test.for([
  ['an empty list', rows, '[]'],
  ['nothing at all', rows, ''],
  ['a header alone', (day) => ({ remote: csv(products(day)) }), 'sku,price,stock\n'],
  [
    'an envelope with no records',
    (day) => ({ remote: JSON.stringify({ n: 8, items: products(day) }) }),
    '{"n":0,"items":[]}',
  ],
])('a script that usually returns rows returns %s', async ([, usual, remote]) => {
  const { days, findings } = await daily(RELAY);
  await days(5, usual);

  await days(1, () => ({ remote }));

  expect(await findings()).toMatchObject([{ module: 'bug_review', rule: 'empty-output', severity: 'high' }]);
});

test('an emptied input and the empty output that follows are one finding', async () => {
  const { days, brief } = await daily({ id: 'copy', run: 'cp feed.csv "$STEP_OUTPUT_DIR"; echo copied' });
  await days(4, feed);

  await days(2, () => ({ 'feed.csv': 'sku,price,stock\n' }));

  expect(await brief()).toEqual(['empty-output out/feed.csv open']);
});

test('a step that is often empty, always empty or may be empty raises nothing', async () => {
  const from = (id, keys = {}) => ({ ...RELAY, id, env: { REMOTE: id }, ...keys });
  const { days, brief } = await daily([from('often'), from('always'), from('allowed', { may_be_empty: true })]);

  await days(24, (day) => ({
    often: day % 5 === 1 || day > 20 ? '[]' : rows(day).remote,
    always: '[]',
    allowed: day > 10 ? '[]' : rows(day).remote,
  }));

  expect(await brief()).toEqual([]);
});

test('a source that may be empty raises nothing by its totals and its metric, until a whole week is empty', async () => {
  const metrics = { total: { value: 'self.json.total', goal: 'up' } };
  const { days, brief } = await daily({ ...RELAY, metrics, may_be_empty: true });
  const on = (day) => {
    const items = day === 3 || day === 8 || day > 15 ? [] : products(day);
    return { remote: JSON.stringify({ total: items.length && 100 + day / 10, items }) };
  };
  await days(22, on);
  expect(await brief()).toEqual([]);

  await days(1, on);

  expect(await brief()).toEqual(['outcome-decline total open']);
});

test('an output that stops following its input is found, whatever the time that it prints', async () => {
  const run = 'test -e frozen || cp feed.csv "$STATE_DIR/cache"; date -u +%FT%T.%NZ; cat "$STATE_DIR/cache"';
  const { days, brief } = await daily({ id: 'copy', run });
  await days(12, feed);

  await days(2, (day) => ({ ...feed(day), frozen: '' }));
  expect(await brief()).toEqual([]);
  await days(1, feed);

  expect(await brief()).toEqual(['unchanged-output stdout open']);
});

test('success beside a traceback, an error payload or a failed check is a swallowed error', async () => {
  const traceback = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nKeyError: 7\n';
  const { run, findings } = await daily(
    [
      { id: 'python', run: 'cat "$LOG" >&2', env: { LOG: 'traceback' } },
      { id: 'cut', run: 'head -2 "$LOG" >&2', env: { LOG: 'traceback' } },
      { id: 'node', run: `"${process.execPath}" -e 'try { null.x } catch (error) { console.error(error) }'` },
      { id: 'shell', run: 'echo "$(no-such-program)"' },
      { id: 'payload', run: `echo '{"error": {"message": "Rate limit exceeded"}}'` },
      { id: 'check', run: 'echo 1', expect: { checks: ['self.json > 1'] }, on_error: 'continue' },
      { id: 'count', run: `echo '{"errors": 3, "error": null, "ok": true}'; echo 'Error count: 0' >&2` },
      { id: 'report', run: `echo '{"errors": ["line 3 is long"], "files": ["a.py"]}'` },
    ],
    { traceback },
  );

  expect((await run()).status).toBe('succeeded');

  const found = await findings();
  expect(found.map(({ step }) => step).sort()).toEqual(['check', 'cut', 'node', 'payload', 'python', 'shell']);
  expect(new Set(found.map(({ rule }) => rule))).toEqual(new Set(['swallowed-error']));
  expect(found.find(({ step }) => step === 'python').after).toBe('KeyError: 7');
});

test('an error in place of data is not also drift', async () => {
  const { days, brief } = await daily({ id: 'get', run: 'cat feed.json' });
  await days(6, (day) => ({ 'feed.json': products(day) }));

  await days(2, () => ({ 'feed.json': { status: 'error', message: 'Bad key' } }));
  expect(await brief()).toEqual(['swallowed-error stdout open']);

  await days(1, (day) => ({ 'feed.json': products(day) }));
  expect(await brief()).toEqual(['swallowed-error stdout resolved']);
});

test('three failed runs in a row are a finding, and retries of one run are not', async () => {
  const { p, days, brief } = await daily({ id: 'get', run: 'test -e mended', retry: 2 });
  const { id } = await days(2);
  await p.cli('retry', id);
  expect(await brief()).toEqual([]);

  await days(1);
  expect(await brief()).toEqual(['repeated-failure get open']);

  await days(1, () => ({ mended: '' }));
  expect(await brief()).toEqual(['repeated-failure get resolved']);
});

test('a concern is one finding while it is said, whatever its numbers', async () => {
  const { run, findings } = await daily(RELAY);
  await run({ remote: 'CONCERNS: 3 rows were skipped\n' });
  await run({ remote: 'CONCERNS: 12 rows were skipped\n' });

  expect(await findings()).toMatchObject([
    { rule: 'concern', status: 'open', count: 2, message: expect.stringContaining('12 rows were skipped') },
  ]);
  await run({ remote: 'CONCERNS: none\n' });
  expect(await findings()).toMatchObject([{ status: 'resolved' }]);
});
