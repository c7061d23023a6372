import { execFileSync } from 'node:child_process';
import { chmodSync, renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { changedLines } from '../../host/git/support.ts';
import { type TestProject, workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { decide, park } from '../decisions/support.ts';

const REVIEW = { id: 'review', checkpoint: 'Merge it?', reviews: [{ git: '../../repo' }] };
const IDENTITY = '[user]\nname = test\nemail = test@example.com\n';
const LONG_AGO = '2020-01-01T00:00:00Z';

function git(p: TestProject, folder: string, ...args: string[]) {
  const env = { ...p.env, GIT_COMMITTER_DATE: LONG_AGO };
  return execFileSync('git', args, { cwd: p.path(folder), env, encoding: 'utf8', stdio: 'pipe' });
}

function commitAll(p: TestProject, folder: string) {
  for (const args of ['init', 'add --all', 'commit -m start']) git(p, folder, ...args.split(' '));
}

function repository(steps: object[], files = {}) {
  const p = workflow(
    { steps },
    { '../home/.gitconfig': IDENTITY, 'repo/kept.txt': 'one\n', 'repo/.gitignore': '*.log\n', ...files },
  );
  commitAll(p, 'repo');
  return p;
}

async function diffOf(p: TestProject, decision: string) {
  return (await p.json('show', decision)).content[0].files[0].text;
}

test('a git review shows edits, removals and untracked files, but no ignored ones, and leaves the index alone', async () => {
  const p = repository([REVIEW], { 'repo/old.txt': 'going\n' });
  p.write({ 'repo/kept.txt': 'two\n', 'repo/new/naïve one.txt': 'fresh\n', 'repo/noise.log': 'noise\n' });
  p.write({ 'repo/.git/info/exclude': 'mine.txt\n', 'repo/mine.txt': 'private\n' });
  rmSync(p.path('repo/old.txt'));
  const before = git(p, 'repo', 'status', '--porcelain');

  const diff = await diffOf(p, (await park(p)).decision);

  for (const part of ['-one\n+two', '-going', 'new/naïve one.txt', '+fresh']) expect(diff).toContain(part);
  expect(diff).not.toMatch(/noise|private/);
  expect(git(p, 'repo', 'status', '--porcelain')).toBe(before);
});

test('an answer on a git tree is refused after any change that a commit would hold', async () => {
  const p = repository([REVIEW, mark('merge')]);
  const changes = {
    'a new file': () => p.write({ 'repo/late.txt': 'late' }),
    'a new mode': () => chmodSync(p.path('repo/kept.txt'), 0o755),
    'an edit that the index is told to overlook': () =>
      git(p.write({ 'repo/kept.txt': 'sly' }), 'repo', 'update-index', '--assume-unchanged', 'kept.txt'),
    'an ignored file that is added by force': () =>
      git(p.write({ 'repo/sly.log': 'x' }), 'repo', 'add', '-f', 'sly.log'),
  };
  let { decision } = await park(p);

  for (const [name, change] of Object.entries(changes)) {
    change();
    const { error } = await p.json('approve', decision);
    expect(error.code, name).toBe('content_changed');
    [decision] = /d-\w{12}/.exec(error.hint);
  }

  expect(p.marks()).toEqual([]);
});

test('committing what was approved needs no second answer, but committing more does, and shows it', async () => {
  const commit = (more: string) => ({ run: `${more}; git add --all; git commit -m work`, workdir: '../../repo' });
  const p = repository([REVIEW, commit('true'), mark('tag'), commit('echo extra > extra.txt'), mark('push')]);
  p.write({ 'repo/kept.txt': 'two\n' });

  await decide(p, (await park(p)).decision, 'approve');

  expect(p.marks()).toEqual(['tag']);
  expect(await diffOf(p, (await p.json('inbox'))[0].id)).toContain('+extra');
});

test('work that an agent has committed is still shown, and what was approved before it is not', async () => {
  const work = {
    prompt: 'Work.',
    workdir: '../../repo',
    env: { GIT_COMMITTER_DATE: '${{ item.at }}', WORD: '${{ item.word }}' },
  };
  const items = [
    { word: 'alpha', at: '2030-01-07T09:00:10Z' },
    { word: 'beta', at: '2030-01-07T09:01:10Z' },
  ];
  const command = 'echo "$WORD" > "$WORD"; git add .; git commit -m work';
  const p = repository([{ for_each: items, steps: [work, REVIEW] }], {
    'countersign.yaml': { sandbox: 'off', agents: { default: { command } } },
  }).setClock('2030-01-07T09:00:00Z');
  const { decision } = await park(p);
  p.advanceClock(60_000);
  expect(await diffOf(p, decision)).toContain('+alpha');

  await decide(p, decision, 'approve');

  const next = await diffOf(p, (await p.json('inbox'))[0].id);
  expect(next).toContain('+beta');
  expect(next).not.toContain('+alpha');
});

test('the files of a repository inside the tree are under review too', async () => {
  const p = repository([REVIEW]).write({ 'repo/vendor/lib.txt': 'one\n', 'repo/bare/new.txt': 'uncommitted\n' });
  commitAll(p, 'repo/vendor');
  git(p, 'repo/bare', 'init');
  p.write({ 'repo/vendor/lib.txt': 'two\n' });
  const { decision } = await park(p);
  expect(await diffOf(p, decision)).toMatch(
    /b\/bare\/new\.txt[\s\S]*\+uncommitted[\s\S]*b\/vendor\/lib\.txt[\s\S]*\+two/,
  );

  p.write({ 'repo/vendor/lib.txt': 'three\n' });

  expect((await decide(p, decision, 'approve')).json.error.code).toBe('content_changed');
});

test("reviewing the project itself shows no secrets, and the run's own files do not disturb the answer", async () => {
  const p = workflow(
    { steps: [{ ...REVIEW, reviews: [{ git: '../..' }] }, mark('merge')] },
    { '.env': 'KEY=unnamed-secret' },
  );
  git(p, '.', 'init');
  const { decision } = await park(p);

  const diff = await diffOf(p, decision);

  expect(diff).toContain('workflows/main/workflow.yaml');
  expect(diff).not.toContain('unnamed-secret');
  expect((await decide(p, decision, 'approve')).json.run_status).toBe('succeeded');
});

test("a repository's own settings and attributes neither run nor hide a change", async () => {
  const p = repository([REVIEW]);
  for (const key of ['filter.own.clean', 'diff.external', 'core.fsmonitor'])
    git(p, 'repo', 'config', key, `touch ${p.path('ran')}`);
  p.write({ 'repo/.gitattributes': '* filter=own -diff ident\n', 'repo/kept.txt': '$Id: hidden $\n' });

  expect(await diffOf(p, (await park(p)).decision)).toContain('+$Id: hidden $');
  expect(p.exists('ran')).toBe(false);
});

test.for([
  ['is in no repository', (p) => p, /not a git repository/],
  ['its repository ignores', (p) => git(p.write({ '.gitignore': 'repo\n' }), '.', 'init'), /ignores/],
  [
    'names another folder as its work tree',
    (p) => git(p, 'repo', 'init') && git(p, 'repo', 'config', 'core.worktree', p.env.HOME),
    /work tree at/,
  ],
] as const)('a folder that %s fails the gate rather than showing nothing', async ([, prepare, cause]) => {
  const p = workflow({ steps: [REVIEW] }, { 'repo/work.txt': 'work' });
  prepare(p);

  expect(await p.json('run', 'main')).toMatchObject({ status: 'failed', error: expect.stringMatching(cause) });
});

test('a tree that can no longer be read is refused with the cause, and its gate stays open', async () => {
  const p = repository([REVIEW]);
  const { decision } = await park(p);
  await p.cli('show', decision);
  renameSync(p.path('repo/.git'), p.path('aside'));

  for (const command of ['show', 'approve'])
    expect(await p.cli(command, decision, '--json')).toMatchObject({
      code: 5,
      json: { error: { code: 'content_unreadable' } },
    });

  renameSync(p.path('aside'), p.path('repo/.git'));
  expect(await p.json('approve', decision)).toMatchObject({ run_status: 'succeeded' });
});

/** Dated long ago, so that only a recorded base can tell the commit from earlier work. */
const commitWork = (folder: string, word = 'work') =>
  `cd ${folder}; echo ${word} > ${word}; git add .; GIT_COMMITTER_DATE=${LONG_AGO} git commit -qm work; rm -r .git/logs`;
const CLONE = { id: 'clone', run: 'git clone -q ../../repo "$RUN_WORKSPACE/copy"; printf %s "$RUN_WORKSPACE/copy"' };
const gateOn = (git: string) => ({ ...REVIEW, reviews: [{ git }] });
const ONLY_WORK = ['+work'];

test.for([
  ['a literal path', [{ run: commitWork('../../repo') }, REVIEW]],
  [
    'a clone that a step names',
    [CLONE, { run: commitWork('"$RUN_WORKSPACE/copy"') }, gateOn('${{ steps.clone.text }}')],
  ],
  [
    'a clone that one step makes and commits to',
    [
      { ...CLONE, run: `${CLONE.run}; ${commitWork('"$RUN_WORKSPACE/copy"').replace(/; rm .*/, '')}` },
      gateOn('${{ steps.clone.text }}'),
    ],
  ],
  [
    'a clone that replaces an older one',
    [
      {
        run: `git clone -q ../../repo ../../up; (${commitWork('../../up', 'upstream')}); rm -rf ../../repo; git clone -q ../../up ../../repo`,
      },
      { run: commitWork('../../repo') },
      REVIEW,
    ],
  ],
  [
    'the item of a later loop',
    [{ run: commitWork('../../repo') }, { for_each: ['repo'], steps: [gateOn('../../${{ item }}')] }],
  ],
  [
    'a folder that is named only after the work',
    [
      { id: 'work', run: `${commitWork('.')}; printf %s "$PWD"`, workdir: '../../repo' },
      gateOn('${{ steps.work.text }}'),
    ],
  ],
  ["a child's gate", [{ run: commitWork('../../repo') }, { workflow: 'asks', inputs: { name: 'repo' } }]],
  ["a child's work", [{ workflow: 'works' }, REVIEW]],
] as const)("the base comes before the run's first commit, with %s", async ([, steps]) => {
  const p = repository([...steps], {
    'workflows/asks/workflow.yaml': {
      inputs: { name: { type: 'string' } },
      steps: [gateOn('../../${{ inputs.name }}')],
    },
    'workflows/works/workflow.yaml': { steps: [{ run: commitWork('../../repo') }] },
  });

  expect(changedLines(await diffOf(p, (await park(p)).decision))).toEqual(ONLY_WORK);
});

test('a retried run, and a gate that is asked again, go by the first base', async () => {
  const p = repository([{ run: `test -e ../../repo/work || { ${commitWork('../../repo')}; exit 1; }` }, REVIEW]);
  await p.cli('retry', (await p.json('run', 'main')).id);
  const [{ id }] = await p.json('inbox');
  expect(changedLines(await diffOf(p, id))).toEqual(ONLY_WORK);

  p.write({ 'repo/z': 'more\n' });
  await p.cli('approve', id);

  expect(changedLines(await diffOf(p, (await p.json('inbox'))[0].id))).toEqual(['+work', '+more']);
  expect(await p.cli('audit')).toMatchObject({ code: 0 });
});
