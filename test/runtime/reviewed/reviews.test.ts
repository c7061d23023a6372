import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { decide, park, REVISABLE } from '../decisions/support.ts';

const DOC = { 'workflows/main/doc.txt': 'first' };
const REVIEW = { id: 'review', checkpoint: 'Send it?', reviews: [{ file: 'doc.txt' }] };
const EDIT = { run: 'echo second > doc.txt' };

test('an answer on content that has changed since it was asked is refused, and the gate asked again', async () => {
  const p = workflow({ steps: [REVIEW, mark('send')] }, DOC);
  const { decision } = await park(p);
  p.write({ 'workflows/main/doc.txt': 'second' });

  expect(await decide(p, decision, 'approve')).toMatchObject({ code: 5, json: { error: { code: 'content_changed' } } });

  expect(p.marks()).toEqual([]);
  const [again] = await p.json('inbox');
  await decide(p, again.id, 'approve');
  expect(p.marks()).toEqual(['send']);
});

test.for([
  ['below the gate', [REVIEW, EDIT, mark('send')]],
  [
    'above the gate that reads its answer',
    [
      {
        until: 'index >= 1',
        steps: [
          mark('send', 'true', { when: "steps.review.option == 'approve'" }),
          { ...REVIEW, when: 'index == 0' },
          EDIT,
        ],
      },
    ],
  ],
] as const)('content that changes after approval is asked about again before a step %s', async ([, steps]) => {
  const p = workflow({ steps }, DOC);

  await decide(p, (await park(p)).decision, 'approve');

  expect(p.marks()).toEqual([]);
  const [again] = await p.json('inbox');
  expect(again).toMatchObject({ step: 'review', asked_again: expect.stringContaining('doc.txt') });
  await decide(p, again.id, 'approve');
  expect(p.marks()).toEqual(['send']);
});

test('consent to content that then changes is unmet, and finally steps see that and are not held', async () => {
  const cleanup = [mark('send', 'true', { when: "run.status == 'succeeded'" }), mark('tidy')];
  const outcomes = [{ text: 'A person approved it', consent: 'review' }];
  const p = workflow({ steps: [REVIEW, EDIT], finally: cleanup, outcomes }, DOC);
  const { run, decision } = await park(p);

  await decide(p, decision, 'approve');

  expect(await p.json('show', run)).toMatchObject({ status: 'failed', outcomes: [{ met: false }] });
  expect(p.marks()).toEqual(['tidy']);
});

test('a gate that is asked again can send the work back to a step that reads its answer', async () => {
  const draft = mark('draft', 'true', { env: { LAST: '${{ steps.review.option }}' } });
  const p = workflow({ steps: [draft, { ...REVIEW, options: REVISABLE }, EDIT, mark('send')] }, DOC);
  await decide(p, (await park(p)).decision, 'approve');

  await decide(p, (await p.json('inbox'))[0].id, 'revise', '--note', 'Again');

  expect(p.marks()).toEqual(['draft', 'draft']);
  expect(await p.json('inbox')).toMatchObject([{ step: 'review', asked_again: null }]);
});

test('a goto that redrafts and skips the gate has it asked again, on the new draft, before the draft is used', async () => {
  const p = workflow({
    vars: { again: false },
    steps: [
      { id: 'draft', run: 'echo "again: $AGAIN"', env: { AGAIN: '${{ vars.again }}' } },
      { goto: 'send', when: 'vars.again' },
      { ...REVIEW, reviews: ['draft'] },
      { set: { again: 'true' } },
      { goto: 'draft' },
      mark('send'),
    ],
  });
  const { run, decision } = await park(p);

  await decide(p, decision, 'approve');

  expect(p.marks()).toEqual([]);
  const [again] = await p.json('inbox');
  expect((await p.cli('show', again.id)).stdout).toMatch(/"draft" ran again[\s\S]*again: true/);
  await p.cli('reject', again.id);
  expect((await p.cli('show', run)).stdout).toMatch(/"approve" by .*\(person, cli\).*\n.*shown to .*; on draft \w{12}/);
  expect(p.marks()).toEqual([]);
});

test("in a loop a step waits on its own item's approval alone, and after the loop on every item's", async () => {
  const review = { ...REVIEW, reviews: [{ file: '${{ item }}.txt' }] };
  const p = workflow(
    { steps: [{ for_each: ['a', 'b'], steps: [review, mark('each')] }, mark('all')] },
    { 'workflows/main/a.txt': 'a', 'workflows/main/b.txt': 'b' },
  );
  await decide(p, (await park(p)).decision, 'approve');
  p.write({ 'workflows/main/a.txt': 'changed' });

  await decide(p, (await p.json('inbox'))[0].id, 'approve');

  expect(p.marks()).toEqual(['each', 'each']);
  expect(await p.json('inbox')).toMatchObject([{ item: '"a"', asked_again: expect.stringContaining('a.txt') }]);
});
