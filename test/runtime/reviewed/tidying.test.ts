import { expect, test } from 'vitest';
import { runInProcess } from '../../support/in-process.ts';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { decide, park } from '../decisions/support.ts';

const outcomes = [{ text: 'Approved', consent: 'review' }];
const FILES = {
  'countersign.yaml': { sandbox: 'off' },
  'workflows/main/out/doc.txt': 'first',
  'workflows/main/send.sh': '#!/bin/sh\ncat out/doc.txt\n',
};
const DRAFT = { id: 'draft', run: 'echo hello | tee "$STEP_OUTPUT_DIR/draft.md"' };
const REVIEW = { id: 'review', checkpoint: 'Send it?', reviews: ['draft', { file: 'out/doc.txt' }] };
const SEND_DRAFT = mark('send', 'true', { env: { DRAFT: '${{ steps.draft.dir }}' } });
const EDIT = { run: 'echo second > out/doc.txt' };
const REMOVE = { run: 'rm -r out' };
const CLONE = {
  id: 'clone',
  run: 'cd "$RUN_WORKSPACE"; git init -q repo; echo "$RANDOM $RANDOM" > repo/file; printf %s "$PWD/repo"',
};
const REVIEW_TREE = { ...REVIEW, reviews: [{ git: '${{ steps.clone.text }}' }] };
const REMOVE_TREE = { run: 'rm -rf "$REPO"', env: { REPO: '${{ steps.clone.text }}' } };

test('a finally step that would send a rejected draft is skipped, and says why', async () => {
  const p = workflow({ steps: [DRAFT, { ...REVIEW, reviews: ['draft'] }], finally: [SEND_DRAFT, mark('tidy')] });
  const { run, decision } = await park(p);

  await decide(p, decision, 'reject');

  expect(p.marks()).toEqual(['tidy']);
  expect((await p.cli('show', run)).stdout).toMatch(/send .*skipped · It refers to what "review" reviews.*"reject"/);
});

sqliteTest('finally steps that refer to reviewed content, in any way, run only while its approval stands', async () => {
  const referring = [
    SEND_DRAFT,
    mark('text', 'true', { stdin: '${{ steps.draft.text }}' }),
    mark('variable', 'true', { env: { DRAFT: '${{ vars.draft }}' } }),
    { for_each: '[steps.draft.dir]', steps: [mark('item', 'true', { env: { DRAFT: '${{ item }}' } })] },
    mark('word', 'cat out/doc.txt'),
    mark('folder', 'ls out'),
    mark('pattern', 'cat "$WORKFLOW_DIR"/out/*.txt'),
    mark('workdir', 'true', { workdir: 'out' }),
    mark('script', './send.sh'),
    { workflow: 'child', inputs: { draft: '${{ steps.draft.dir }}' } },
  ];
  const others = [
    mark('status', 'true', { env: { DRAFTED: '${{ steps.draft.status }}' } }),
    mark('message', 'echo "out/doc.txt is not sent"'),
    { ...SEND_DRAFT, ...mark('knowing'), when: "run.status != 'running'" },
    { when: "steps.review.option != ''", steps: [mark('grouped', 'cat out/doc.txt')] },
  ];
  const child = { inputs: { draft: {} }, steps: [{ run: 'echo child >> "$STATE_DIR/../main/marks"' }] };
  const ran = async (option, ...after) => {
    const steps = [DRAFT, { set: { draft: 'steps.draft.dir' } }, REVIEW, ...after];
    const p = workflow(
      { steps, finally: [...referring, ...others] },
      { ...FILES, 'workflows/child/workflow.yaml': child },
    );
    await (await runInProcess(p)).answer(option);
    return p.marks();
  };
  const always = ['status', 'message', 'knowing', 'grouped'];

  expect(await ran('approve')).toHaveLength(referring.length + others.length);
  expect(await ran('reject')).toEqual(always);
  expect(await ran('approve', EDIT)).toEqual(always);
});

sqliteTest('a finally step sends nothing when the run failed before its gate', async () => {
  const p = workflow(
    { steps: [DRAFT, { run: 'false' }, REVIEW], finally: [SEND_DRAFT, mark('script', './send.sh')] },
    FILES,
  );

  expect((await (await runInProcess(p)).view()).steps.slice(-2)).toMatchObject(
    Array(2).fill({ status: 'skipped', error: expect.stringContaining('was not answered') }),
  );
});

sqliteTest("a child's finally step does not send what changed since its parent's approval", async () => {
  const inMain = { workdir: '../main' };
  const child = { steps: [{ ...EDIT, ...inMain }], finally: [mark('send', 'cat out/doc.txt', inMain), mark('tidy')] };
  const p = workflow(
    { steps: [DRAFT, REVIEW, { workflow: 'child' }] },
    { ...FILES, 'workflows/child/workflow.yaml': child },
  );

  await (await runInProcess(p)).answer('approve');

  expect(p.marks('marks', 'child')).toEqual(['tidy']);
});

test('removing an approved tree asks nothing, even after a wait, and keeps the consent', async () => {
  const p = workflow({
    steps: [CLONE, REVIEW_TREE, REMOVE_TREE, mark('notify'), { id: 'last', checkpoint: 'Done?' }, mark('end')],
    outcomes,
  });
  const { run, decision } = await park(p);

  await decide(p, decision, 'approve');
  await decide(p, (await p.json('inbox'))[0].id, 'approve');

  expect(await p.json('show', run)).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }] });
  expect(p.marks()).toEqual(['notify', 'end']);
});

sqliteTest('each item of a loop may clone into the same folder, and remove it', async () => {
  const steps = [{ for_each: [1, 2], steps: [CLONE, REVIEW_TREE, REMOVE_TREE] }, mark('end')];
  const run = await runInProcess(workflow({ steps, outcomes }, FILES));
  await run.answer('approve');

  expect(await run.answer('approve')).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }] });
});

sqliteTest(
  'going back to the base branch is a tidy-up, unless a step then uses the tree or more is left there',
  async () => {
    const inRepo = (id, run) => ({ id, run, workdir: 'repo' });
    const commit = 'git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m work';
    const approve = async (tidy, ...after) => {
      const steps = [
        inRepo('edit', 'git checkout -qb work; echo new > doc.txt'),
        { ...REVIEW, reviews: [{ git: 'repo' }] },
        inRepo('push', `git add -A; ${commit}`),
        inRepo('tidy', tidy),
        ...after,
      ];
      const pushed = { text: 'Pushed', check: "steps.push.status == 'succeeded'" };
      const p = workflow(
        { steps, outcomes: [...outcomes, pushed], finally: [mark('send', 'ls repo')] },
        { ...FILES, 'workflows/main/repo/doc.txt': 'old' },
      );
      await p.spawn('sh', ['-c', `cd workflows/main/repo; git init -qb main; git add -A; ${commit}`]).done;
      return { ...(await (await runInProcess(p)).answer('approve')), marks: p.marks() };
    };
    const back = 'git checkout -q main';

    expect(await approve(back, mark('notify'))).toMatchObject({ status: 'succeeded', marks: ['notify'] });
    expect(await approve(back, mark('use', 'ls repo'))).toMatchObject({ status: 'waiting', marks: [] });
    expect(await approve(`${back}; echo sly > new`)).toMatchObject({ outcomes: [{ met: false }, { met: false }] });
  },
);

sqliteTest("a child may remove what its parent's gate approved", async () => {
  const child = { steps: [{ ...REMOVE, workdir: '../main' }, mark('end')] };
  const files = { ...FILES, 'workflows/child/workflow.yaml': child };
  const run = await runInProcess(workflow({ steps: [DRAFT, REVIEW, { workflow: 'child' }], outcomes }, files));

  expect(await run.answer('approve')).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }] });
});

sqliteTest.for([
  ['a step then uses it', [REMOVE, mark('send', 'cat out/doc.txt || true')]],
  ['something takes its place', [REMOVE, { run: 'mkdir out; echo other > out/doc.txt' }, mark('send')]],
])('a removal is asked about if %s', async ([, after]) => {
  const p = workflow({ steps: [DRAFT, REVIEW, ...after] }, FILES);
  const run = await runInProcess(p);

  await run.answer('approve');

  expect(await run.open()).toMatchObject([{ asked_again: expect.stringContaining('doc.txt') }]);
  expect(p.marks()).toEqual([]);
});

sqliteTest("a removal that is not the run's own is asked about", async () => {
  const p = workflow({ steps: [DRAFT, REVIEW, { checkpoint: 'Now?' }, mark('send')] }, FILES);
  const run = await runInProcess(p);
  await run.answer('approve');
  await p.spawn('rm', ['-r', 'workflows/main/out']).done;

  await run.answer('approve');

  expect(await run.open()).toMatchObject([{ step: 'review' }]);
});
