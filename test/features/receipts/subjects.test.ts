import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { answerOpen, openDecision } from '../../support/steps.ts';
import { APPROVE_OR_SKIP, sha256, subjectsOf, verify } from './support.ts';

/** Prints `v1`, then `v2` and so on, each time that it runs. */
const DRAFT = { id: 'draft', run: 'echo >> "$STATE_DIR/n"; echo "v$(wc -l < "$STATE_DIR/n" | tr -d " ")"' };
const gate = (more = {}) => ({
  id: 'review',
  checkpoint: 'Good?',
  reviews: ['draft'],
  options: APPROVE_OR_SKIP,
  ...more,
});
const sendBack = (to: string) => [APPROVE_OR_SKIP[0], { id: 'revise', then: { goto: to } }];
const child = (...steps: object[]) => ({ 'workflows/child/workflow.yaml': { steps } });

test.each([
  [
    'each approved item of a loop',
    [{ id: 'each', for_each: '${{ [1, 2, 3] }}', steps: [DRAFT, gate()] }],
    'approve reject approve',
    [1, 3],
  ],
  [
    'each independent item that was approved and did not fail',
    [
      {
        id: 'each',
        for_each: '${{ [1, 2, 3] }}',
        independent: true,
        on_error: 'continue',
        steps: [DRAFT, gate({ options: undefined }), { run: 'false', when: 'item == 3' }],
      },
    ],
    'approve reject approve',
    [1],
  ],
  [
    'each pass of a plain loop',
    [{ id: 'loop', until: "steps.draft.text.contains('v2')", steps: [DRAFT, gate()] }],
    'approve approve',
    [1, 2],
  ],
  [
    'the last pass of a loop that repeats until a gate approves',
    [
      {
        id: 'loop',
        until: "steps.last.option == 'approve'",
        steps: [DRAFT, gate(), gate({ id: 'last', reviews: undefined })],
      },
    ],
    'approve reject approve approve',
    [2],
  ],
  [
    'the draft that replaced one that was sent back',
    [DRAFT, gate(), gate({ id: 'last', options: sendBack('draft') })],
    'approve revise approve approve',
    [2],
  ],
  ['nothing that a later gate rejected', [DRAFT, gate(), gate({ id: 'last' })], 'approve reject', []],
  ['what a later gate approved after all', [DRAFT, gate(), gate({ id: 'last' })], 'reject approve', [1]],
  [
    "the latest child run's content",
    [{ id: 'sub', workflow: 'child' }, gate({ reviews: undefined, options: sendBack('sub') })],
    'approve revise approve approve',
    [2],
    child(DRAFT, gate()),
  ],
  [
    'nothing from a child run that failed',
    [{ id: 'sub', workflow: 'child', on_error: 'continue' }],
    'approve',
    [],
    child(DRAFT, gate(), { run: 'false' }),
  ],
])('a receipt has %s', async (_, steps, answers, versions, files = {}) => {
  const p = workflow({ steps }, files);
  const { id } = await p.json('run', 'main');
  for (const option of answers.split(' ')) await answerOpen(p, option);

  const drafts = Object.entries(await subjectsOf(p, id)).filter(([name]) => name.includes('/stdout'));

  expect((await p.json('show', id)).status).toBe('succeeded');
  expect(drafts.map(([, digest]) => digest)).toEqual(versions.map((n) => sha256(`v${n}\n`)));
});

test('when a gate is asked again, only what was approved last is a subject', async () => {
  const p = workflow(
    {
      steps: [
        { id: 'draft', run: 'echo first > "$STEP_OUTPUT_DIR/a"' },
        gate({ reviews: ['draft', { file: 'b' }] }),
        { id: 'pause', checkpoint: 'Now?' },
        { id: 'send', run: 'true' },
      ],
    },
    { 'workflows/main/b': 'first' },
  );
  const { id, steps } = await p.json('run', 'main');
  await answerOpen(p, 'approve');
  expect(await subjectsOf(p, id)).toEqual({ 'draft#1/out/a': sha256('first\n'), 'workflows/main/b': sha256('first') });

  p.write({ 'workflows/main/b': 'second', [join(steps[0].dir, 'a')]: 'edited' });
  await answerOpen(p, 'approve');
  expect(Object.keys(await subjectsOf(p, id))).toEqual(['pause#1/question']);

  await answerOpen(p, 'approve');
  expect(await subjectsOf(p, id)).toMatchObject({
    'draft#1/out/a': sha256('edited'),
    'workflows/main/b': sha256('second'),
  });
});

test("a timer's or a program's approval is no consent", async () => {
  const timed = gate({ id: 'timed', reviews: undefined, auto_advance: { option: 'approve', after: '1m' } });
  const p = workflow({ steps: [DRAFT, gate({ answer_by: ['program'] }), timed] })
    .withDefaultChannels()
    .setClock();
  const { id } = await p.json('run', 'main');
  const { id: decision } = await openDecision(p);
  await p.cli('show', decision);
  await p.cli('approve', decision);
  await p.advanceClock(120_000).cli('resume', id);

  expect(await verify(p, id)).toMatchObject({
    code: 'no_consent',
    statement: { subject: [], predicate: { run: { status: 'succeeded' }, consents: [] } },
  });
});

test("an approved checkout's commit and changed files are subjects", async () => {
  const p = workflow(
    { steps: [] },
    { '../home/.gitconfig': '[user]\nname = Test\nemail = test@example.com\n', '../repo/same': 'same' },
  );
  const repo = join(p.scratch, 'repo');
  for (const args of ['init -q', 'add .', 'commit -qm first'])
    execFileSync('git', args.split(' '), { cwd: repo, env: p.env });
  const steps = [
    { id: 'repo', checkout: repo },
    { id: 'edit', run: 'echo new > é.txt; ln -s same link', workdir: '${{ steps.repo.folder }}' },
    gate({ reviews: ['repo'] }),
  ];
  p.write({ 'workflows/main/workflow.yaml': { steps, outputs: { commit: '${{ steps.review.commit }}' } } });
  const { id } = await p.json('run', 'main');
  await answerOpen(p, 'approve');
  const { commit } = (await p.json('show', id)).outputs;

  expect(await subjectsOf(p, id)).toEqual({ repo: commit, 'repo/é.txt': sha256('new\n') });
  expect(await verify(p, id, '--commit', commit)).toMatchObject({ ok: true });
});

test.each([
  ['changed the approved file has no consent', 'echo changed > b', []],
  ['only failed keeps its consent', 'false', ['workflows/main/b']],
])('a run whose last step %s', async (_, run, names) => {
  const steps = [gate({ reviews: [{ file: 'b' }] }), { run }];
  const p = workflow(
    { steps, outcomes: [{ text: 'Approved', consent: 'review' }] },
    { 'workflows/main/b': 'first', 'countersign.yaml': { sandbox: 'off' } },
  );
  const { id } = await p.json('run', 'main');

  expect(await answerOpen(p, 'approve')).toMatchObject({ run_status: 'failed' });
  expect(Object.keys(await subjectsOf(p, id))).toEqual(names);
});
