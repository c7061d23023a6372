import { expect, test } from 'vitest';
import { runInProcess } from '../../support/in-process.ts';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { decide, park } from './support.ts';

const outcomes = [{ text: 'Approved', consent: 'review' }];
const FILES = { 'workflows/main/doc.txt': 'first', 'countersign.yaml': { sandbox: 'off' } };
const APPROVE = { id: 'approve', then: 'continue' };
const gate = (...options) => ({ id: 'review', checkpoint: 'Send it?', reviews: [{ file: 'doc.txt' }], options });
const SEND = mark('send', 'cat doc.txt');
const IF_APPROVED = "steps.review.option == 'approve'";

test('a rejection that goes on to tidy up does not meet a consent', async () => {
  const steps = [gate(APPROVE, { id: 'reject', then: { goto: 'tidy' } }), SEND, mark('tidy')];
  const p = workflow({ steps, outcomes }, FILES);
  const { run, decision } = await park(p);

  await decide(p, decision, 'reject');

  expect(await p.json('show', run)).toMatchObject({
    status: 'failed',
    outcomes: [{ met: false, reason: '"review" was answered "reject".' }],
    decisions: [{ options: [{ consents: true }, { consents: false }] }],
  });
});

sqliteTest.for([
  ['approve', true, [APPROVE, { id: 'reject', then: 'continue' }]],
  ['reject', false, [APPROVE, { id: 'reject', then: 'continue' }]],
  ['later', false, [APPROVE, { id: 'later', then: 'continue' }]],
  [
    'later',
    false,
    [
      { id: 'approve', then: 'stop' },
      { id: 'later', then: 'continue' },
    ],
  ],
  [
    'ship',
    true,
    [
      { id: 'ship', then: 'continue' },
      { id: 'drop', then: 'stop' },
    ],
  ],
  ['ship', true, [APPROVE, { id: 'ship', then: 'continue', consents: true }]],
  [
    'approve',
    false,
    [
      { ...APPROVE, consents: false },
      { id: 'sign', then: 'continue', consents: true },
    ],
  ],
])('answering "%s" gives consent: %s (%#)', async ([option, met, options]) => {
  const run = await runInProcess(workflow({ steps: [gate(...options)], outcomes }, FILES));

  expect((await run.answer(option)).outcomes).toMatchObject([{ met }]);
});

sqliteTest('validate refuses a consent at a gate where no option gives it', async () => {
  const steps = [gate({ id: 'mail', then: 'continue' }, { id: 'post', then: 'continue' })];

  expect(await workflow({ steps, outcomes }, FILES).json('validate')).toMatchObject([
    { rule: 'no-consenting-option', severity: 'error' },
  ]);
});

sqliteTest('a gate that is asked again and rejected stops the step that was waiting for "approve"', async () => {
  const edit = { run: 'echo second > doc.txt', once: true };
  const steps = [gate(APPROVE, { id: 'reject', then: 'continue' }), edit, { ...SEND, when: IF_APPROVED }, mark('last')];
  const p = workflow({ steps, outcomes }, FILES);
  const run = await runInProcess(p);
  await run.answer('approve');

  expect(await run.answer('reject')).toMatchObject({ status: 'failed', outcomes: [{ met: false }] });
  expect(p.marks()).toEqual(['last']);
});

sqliteTest('after a rejection, a step that changes the content asks nothing', async () => {
  const steps = [gate(APPROVE, { id: 'reject', then: 'continue' }), { run: 'echo undone > doc.txt' }, mark('last')];
  const run = await runInProcess(workflow({ steps }, FILES));

  expect((await run.answer('reject')).status).toBe('succeeded');
});

sqliteTest.for([
  ['only once it is approved', true, { ...SEND, when: IF_APPROVED }],
  ['in every pass', false, SEND],
])('a loop that asks until it is approved, and sends %s, has consent: %s', async ([, met, send]) => {
  const steps = [{ until: IF_APPROVED, steps: [gate(APPROVE, { id: 'again', then: 'continue' }), send] }];
  const run = await runInProcess(workflow({ steps, outcomes }, FILES));
  await run.answer('again');

  expect((await run.answer('approve')).outcomes).toMatchObject([{ met }]);
});

sqliteTest('a step below the gate that only a revision leads to does not cost the consent', async () => {
  const review = gate({ id: 'approve', then: { goto: 'send' } }, { id: 'revise', then: 'continue', consents: false });
  const steps = [review, { run: 'echo more >> doc.txt' }, { run: 'cat doc.txt' }, { goto: 'review' }, SEND];
  const run = await runInProcess(workflow({ steps, outcomes }, FILES));
  await run.answer('revise');

  expect(await run.open()).toMatchObject([{ asked_again: null }]);
  expect((await run.answer('approve')).outcomes).toMatchObject([{ met: true }]);
});
