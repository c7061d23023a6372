import { expect, test } from 'vitest';
import { runInProcess } from '../../support/in-process.ts';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { decide, park } from '../decisions/support.ts';

const DOC = 'workflows/main/repo/doc.txt';
const FILES = {
  [DOC]: 'good',
  'countersign.yaml': { sandbox: 'off', agents: { default: { command: 'echo polished > doc.txt' } } },
};
const INIT = { steps: [{ run: 'git init -q repo' }, { run: 'echo made | tee repo/made > repo/.gitignore' }] };
const TEST = mark('test', 'grep -q good doc.txt', { workdir: 'repo', on_error: 'continue' });
const REVIEW = { id: 'review', checkpoint: 'Merge it?', reviews: [{ git: 'repo' }] };
const POLISH = { prompt: 'Polish it.', workdir: 'repo' };
const passing = (check = "steps.test.status == 'succeeded'") => [{ text: 'The tests pass', check }];

/** The tests pass and the gate opens. The reviewer then edits the file by hand, and approves that. */
async function editAndApprove(text, definition) {
  const p = workflow({ outcomes: passing(), ...definition }, FILES);
  p.env.KEY = 'a-secret';
  const run = await runInProcess(p);
  p.write({ [DOC]: text });
  return { ...(await run.answer('approve')), marks: p.marks(), text: p.exists(DOC) && p.read(DOC) };
}

test('a check runs again on what the reviewer changed, before that is used; retry runs it once more', async () => {
  const p = workflow({ steps: [INIT, TEST, REVIEW, mark('push')], outcomes: passing() }, { [DOC]: 'good' });
  const { run, decision } = await park(p);
  p.write({ [DOC]: 'broken' });
  await decide(p, decision, 'approve');

  await decide(p, (await p.json('inbox'))[0].id, 'approve');

  expect(await p.json('show', run)).toMatchObject({
    status: 'failed',
    error: expect.stringMatching(/"test" failed when it ran again, since the git tree .*repo changed/),
    outcomes: [{ met: false }],
  });
  expect(p.marks()).toEqual(['test', 'test']);

  await p.write({ [DOC]: 'good again' }).cli('retry', run, '--no-wait');
  await decide(p, (await p.json('inbox'))[0].id, 'approve');

  expect(await p.json('show', run)).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }] });
  expect(p.marks()).toEqual(['test', 'test', 'test', 'push']);
  expect((await p.cli('audit')).code).toBe(0);
});

sqliteTest.for([
  ['nothing', 'good', [mark('push')], ['test', 'push']],
  ['a typo', 'good too', [mark('push')], ['test', 'test', 'push']],
  ['nothing, before a tidy-up', 'good', [{ run: 'rm -rf repo' }], ['test']],
  ['a typo, at the last step', 'good too', [], ['test', 'test']],
  ['a typo, before a tidy-up', 'good too', [{ run: 'rm -rf repo' }], ['test', 'test']],
])('the outcome is met when the reviewer mends %s', async ([, text, after, marks]) => {
  expect(await editAndApprove(text, { steps: [INIT, TEST, REVIEW, ...after] })).toMatchObject({
    outcomes: [{ met: true }],
    marks,
  });
});

sqliteTest.for([
  ['it may run only once', { steps: [INIT, { ...TEST, once: true }, REVIEW] }],
  ['it uses a secret', { steps: [INIT, { ...TEST, secrets: ['KEY'] }, REVIEW] }],
  ['it changes the tree itself', { steps: [INIT, { ...TEST, run: `${TEST.run}; date > log` }, REVIEW] }],
  [
    'through a variable',
    { steps: [INIT, TEST, { set: { ok: "steps.test.status == 'succeeded'" } }, REVIEW], outcomes: passing('vars.ok') },
  ],
  [
    'or a group',
    { steps: [INIT, { id: 'checks', steps: [TEST] }, REVIEW], outcomes: passing("steps.checks.status == 'succeeded'") },
  ],
])('a check that cannot run again leaves the outcome unmet, and says why: %s', async ([why, definition]) => {
  expect(await editAndApprove('good too', definition)).toMatchObject({
    outcomes: [{ met: false, reason: expect.stringContaining(why) }],
    marks: ['test'],
  });
});

sqliteTest("the step that wrote a file is no check of it, and never runs again over a reviewer's edit", async () => {
  const steps = [
    mark('test', 'printf good > repo/doc.txt; cat repo/doc.txt'),
    { ...REVIEW, reviews: [{ file: 'repo/doc.txt' }] },
  ];

  expect(await editAndApprove('edited', { steps })).toMatchObject({ outcomes: [{ met: true }], text: 'edited' });
});

sqliteTest('an outcome about something else is untouched by the edit', async () => {
  expect(await editAndApprove('edited', { steps: [INIT, mark('test'), REVIEW] })).toMatchObject({
    outcomes: [{ met: true }],
    marks: ['test'],
  });
});

sqliteTest("tests that passed before an agent's last edit do not meet the outcome, even with no gate", async () => {
  const run = await runInProcess(workflow({ steps: [INIT, TEST, POLISH], outcomes: passing() }, FILES));

  expect((await run.view()).outcomes).toMatchObject([{ met: false, reason: expect.stringContaining('other content') }]);
});

sqliteTest('a baseline, and a failure from before the fix, are meant to be about the earlier content', async () => {
  const size = (id) => ({ id, run: 'wc -c < doc.txt', workdir: 'repo' });
  const reproduce = { ...TEST, id: 'reproduce', run: 'grep -q polished doc.txt' };
  const steps = [INIT, size('before'), reproduce, POLISH, size('after'), REVIEW];
  const outcomes = passing("steps.after.json > steps.before.json && steps.reproduce.status == 'failed'");
  const run = await runInProcess(workflow({ steps, outcomes }, FILES));

  expect((await run.answer('approve')).outcomes).toMatchObject([{ met: true }]);
});

sqliteTest('a check of one draft does not meet the outcome for the next', async () => {
  const options = [
    { id: 'approve', then: 'continue' },
    { id: 'revise', then: { goto: 'draft' } },
  ];
  const steps = [
    { id: 'draft', run: 'echo x >> drafts; cat drafts' },
    { goto: 'review', when: "steps.review.option == 'revise'" },
    mark('test', 'true', { stdin: '${{ steps.draft.text }}' }),
    { ...REVIEW, reviews: ['draft'], options },
  ];
  const run = await runInProcess(workflow({ steps, outcomes: passing() }, FILES));
  await run.answer('revise');

  expect((await run.answer('approve')).outcomes).toMatchObject([
    { met: false, reason: expect.stringContaining('ran again') },
  ]);
});
