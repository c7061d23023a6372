import { expect, test } from 'vitest';
import { ENGINE } from '../../../src/core/access/actor.ts';
import { verdictsOn } from '../../../src/features/pulse/model/verdicts.ts';
import { acknowledge, dismiss, undismiss } from '../../../src/features/pulse/operations/findings.ts';
import { BASELINE_VERSION, parseBaseline } from '../../../src/features/pulse/review/baseline.ts';
import { isSameState } from '../../../src/features/pulse/review/dismissals.ts';
import { moveFinding } from '../../../src/features/pulse/store/record-findings.ts';
import { sqliteTest } from '../../support/stores.ts';
import { daily, feed, PERSON, renamed, SUM, TOTAL } from './support.ts';

const priced = (price) => (day) => feed(day, (row) => ({ ...row, price }));
const drifted = (day) => feed(day, renamed);

sqliteTest('a dismissal accepts the state that was seen, whenever it comes back, and no other', async () => {
  const { app, days, findings, brief } = await daily({ id: 'copy', run: 'cat feed.csv' });
  await days(5, feed);
  await days(1, priced(0));
  const [{ id }] = await findings();
  await dismiss(app, id, PERSON);

  for (const filesOn of [priced(0), feed, priced(0)]) await days(1, filesOn);
  expect(await brief()).toEqual(['field-drift feed.csv:price dismissed']);

  await days(1, priced(''));
  expect(await findings()).toMatchObject([{ id, status: 'open', count: 1, after: expect.stringContaining('empty') }]);

  await dismiss(app, id, PERSON);
  for (const filesOn of [priced(''), priced(0)]) await days(1, filesOn);
  expect(await brief()).toEqual(['field-drift feed.csv:price dismissed']);
});

sqliteTest('a column whose new type was dismissed is still missed when it goes', async () => {
  const { app, days, findings } = await daily(SUM, TOTAL);
  await days(2, feed);
  await days(1, (day) => feed(day, (row) => ({ ...row, price: `${row.price} each` })));
  await dismiss(app, (await findings())[0].id, PERSON);

  await days(1, (day) => feed(day, ({ sku, stock }) => ({ sku, stock })));

  expect(await findings()).toMatchObject([{ status: 'open', after: '(not there)' }]);
});

test('undismiss brings back the baseline that the dismissal replaced', async () => {
  const { p, app, days, findings, brief } = await daily(SUM, TOTAL);
  await days(2, feed);
  const [{ id }] = (await days(1, drifted)).pulse.findings;
  await expect(undismiss(app, id, PERSON)).rejects.toThrow('no dismissal to undo');
  await dismiss(app, id, PERSON);
  await days(2, drifted);

  expect(await p.json('undismiss', id)).toMatchObject({ status: 'open' });
  await days(2, drifted);

  expect(await findings()).toMatchObject([{ id, status: 'open', count: 3 }]);
  await days(1, feed);
  expect(await brief()).toEqual(['schema-drift feed.csv:price resolved']);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

sqliteTest('an acknowledgement does not keep a repaired finding from resolving', async () => {
  const { app, days, write, findings } = await daily(SUM, TOTAL);
  await days(2, feed);
  const [{ id }] = (await days(1, drifted)).pulse.findings;
  write({ 'total.awk': TOTAL['total.awk'].replace('price', 'unit_cost') });
  await app.store.write((tx) => moveFinding(app, tx, id, { status: 'awaiting_run', by: ENGINE }));

  expect(await acknowledge(app, id, PERSON, 'Seen')).toMatchObject({ status: 'awaiting_run', note: 'Seen' });
  await days(1, drifted);

  expect(await findings()).toMatchObject([{ status: 'resolved' }]);
});

test.for([
  ['swallowed-error', 'HTTP 503 at 09:14', 'HTTP 503 at 10:02', true],
  ['swallowed-error', 'rate limited', 'invalid key', false],
  ['field-drift', 'zero in all 8 rows', 'zero in 9 of 10 rows', true],
  ['field-drift', '"EUR" in all 8 rows', '"USD" in all 8 rows', false],
  ['empty-output', 'is empty', 'is not there', false],
  ['outcome-decline', '50', '70', true],
  ['outcome-decline', '50', '45', true],
  ['outcome-decline', '50', '20', false],
] as const)('for %s, "%s" covers "%s": %s', ([rule, after, now, isSame]) => {
  expect(isSameState(rule, { before: '100', after }, { after: now })).toBe(isSame);
});

test.for([
  [{}, 'succeeded', 'unknown'],
  [{ hasMetric: true }, 'succeeded', 'yes'],
  [{ hasReview: true }, 'succeeded', 'yes'],
  [{ hasOutcome: true }, 'succeeded', 'yes'],
  [{ hasOutcome: true }, 'failed', 'unknown'],
])('with %o to judge by, and a last run that %s, the goal is met: %s', ([grounds, last, answer]) => {
  expect(verdictsOn([], [last, 'succeeded', 'succeeded'], grounds).meets_goal.answer).toBe(answer);
});

test('a baseline with no version is read, and one from a later version is refused', () => {
  expect(parseBaseline('{"runs": 3, "holds": []}')).toEqual({
    version: BASELINE_VERSION,
    runs: 3,
    faults: [],
    accepted: [],
  });
  expect(() => parseBaseline(`{"version": ${BASELINE_VERSION + 1}}`)).toThrow('knows versions up to');
});
