import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { answerOpen, mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { park } from '../decisions/support.ts';

const REVIEW = { id: 'review', checkpoint: 'Send it?', reviews: [{ file: 'doc.txt' }] };
const EDITED = { 'workflows/main/doc.txt': 'second' };
const ASKED_AGAIN = { step: 'review', asked_again: expect.stringContaining('doc.txt') };

/** `main` has had its file approved, and has gone as far as it can in `child`. */
async function approved(child: object, files = {}) {
  const p = workflow(
    { steps: [REVIEW, { workflow: 'child' }] },
    { 'workflows/main/doc.txt': 'first', 'workflows/child/workflow.yaml': child, ...files },
  );
  const { run } = await park(p);
  await answerOpen(p, 'approve');
  return { p, run };
}

test('content that changes while a grandchild waits is asked about again before its next step', async () => {
  const { p, run } = await approved(
    { steps: [{ workflow: 'inner' }] },
    { 'workflows/inner/workflow.yaml': { steps: [{ checkpoint: 'Now?' }, mark('send')] } },
  );
  p.write(EDITED);

  await answerOpen(p, 'approve');

  expect(p.marks('marks', 'inner')).toEqual([]);
  expect(await p.json('inbox')).toMatchObject([{ ...ASKED_AGAIN, run }]);
  expect(await answerOpen(p, 'approve')).toMatchObject({ run_status: 'succeeded' });
  expect(p.marks('marks', 'inner')).toEqual(['send']);
});

sqliteTest(
  'a child that is retried on changed content is held, and ends with its parent if that is rejected',
  async () => {
    const { p, run } = await approved({ steps: [mark('send', 'false')], finally: [mark('tidy')] });
    p.write(EDITED);

    expect((await p.json('retry', run)).decisions.at(-1)).toMatchObject({ ...ASKED_AGAIN, status: 'open' });
    await answerOpen(p, 'reject');

    expect(p.marks('marks', 'child')).toEqual(['send', 'tidy', 'tidy']);
    expect((await p.json('runs')).map(({ status }) => status)).toEqual(['cancelled', 'stopped']);
  },
);

sqliteTest('cancelling a held child withdraws the question that held it', async () => {
  const { p, run } = await approved({ steps: [{ run: 'echo second > ../main/doc.txt' }, mark('send')] });
  const [child] = await p.json('runs', 'child');

  await p.cli('cancel', child.id);

  expect(await p.json('show', run)).toMatchObject({
    status: 'stopped',
    decisions: [{ status: 'decided' }, { ...ASKED_AGAIN, status: 'withdrawn' }],
  });
  expect(p.marks('marks', 'child')).toEqual([]);
});
