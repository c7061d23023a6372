import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../../support/needs.ts';
import { project } from '../../support/project.ts';
import { bareRemote, gitIn, gitServer } from '../../support/remotes.ts';
import { until } from '../../support/wait.ts';
import { approve, edit, PUSH, REVIEW, stepOf, withSteps } from './support.ts';

/** The tests search the store for its middle word, which has letters that no random id has. */
const PASSWORD = 'p@ss l0gin/$x';

function eachOf(items: object[], more: object = {}) {
  const repo = { id: 'repo', checkout: '${{ item.from }}', ref: '${{ item.ref }}', on_error: 'continue', ...more };
  return [{ id: 'each', for_each: items.map((item) => ({ ref: '', ...item })), parallel: 4, steps: [repo] }];
}

/** What each item checked out, or its error. */
function resultsOf(run) {
  const steps = run.steps
    .filter(({ id }) => id === 'repo')
    .sort((a, b) => a.path.localeCompare(b.path, 'en', { numeric: true }));
  return steps.map(({ checkout, error }) => error ?? checkout.base);
}

test('a ref is a branch, a tag or a commit, a bad one says why, and the source is left alone', async () => {
  const p = project();
  const { bare, work, first, push } = bareRemote(p, 'site', { a: '1' });
  gitIn(work, 'tag', '-am', 'One', 'v1');
  const second = push({ a: '2' }, 'topic/x');
  const third = push({ a: '3' }, 'proposed');
  gitIn(work, 'push', 'origin', 'v1', 'HEAD:refs/pull/1/head', ':proposed');
  p.write({ [join(work, 'a')]: 'unsaved' });
  const stateOfWork = () => [
    p.read(work, '.git/index'),
    p.read(work, 'a'),
    gitIn(work, 'show-ref'),
    readdirSync(join(work, '.git')),
  ];
  const before = stateOfWork();

  const cases: [object, unknown][] = [
    [{ from: bare }, first],
    [{ from: bare, ref: 'topic/x' }, second],
    [{ from: bare, ref: 'v1' }, first],
    [{ from: `file://${bare}`, ref: second.slice(0, 9) }, second],
    [{ from: bare, ref: 'refs/pull/1/head' }, third],
    [{ from: '../../../site' }, third],
    [{ from: bare, ref: 'nope' }, expect.stringMatching(/couldn't find remote ref nope\. Give "ref" a branch/)],
    [{ from: bare, ref: '--upload-pack=x' }, expect.stringContaining('is not the name of a branch')],
    [{ from: '--upload-pack=x' }, expect.stringContaining('would read as an option')],
    [{ from: 'missing' }, expect.stringMatching(/does not appear to be a git repository.*Give "checkout"/)],
  ];
  withSteps(p, eachOf(cases.map(([item]) => item)));
  expect(resultsOf(await p.json('run', 'main'))).toEqual(cases.map(([, result]) => result));
  expect(stateOfWork()).toEqual(before);
});

test("a password from a secret, a URL or the user's helper logs in, and is stored nowhere", async () => {
  const p = project({ '.env': `TOKEN='${PASSWORD}'\n` });
  const remote = bareRemote(p, 'site', { a: '1' });
  const host = await gitServer(p, `bot:${PASSWORD}`);
  const stored = join(p.env.HOME, '.git-credentials');
  p.write({ [join(p.env.HOME, '.gitconfig')]: '[credential]\nhelper = store\n' });
  const repo = { id: 'repo', checkout: `http://bot@${host}/site.git` };

  withSteps(p, [repo]);
  expect((await p.json('run', 'main')).error).toMatch(/could not read Password.*give the step a token/);

  const install = 'echo node_modules > .gitignore; mkdir node_modules; touch node_modules/index.js';
  withSteps(p, [
    { ...repo, secrets: ['TOKEN'] },
    edit(`echo 2 > a; ${install}`),
    REVIEW,
    { ...PUSH, secrets: ['TOKEN'] },
  ]);
  await p.cli('run', 'main');
  expect(spawnSync('grep', ['-rlF', 'l0gin', p.path('.countersign'), p.env.HOME], { encoding: 'utf8' }).stdout).toBe(
    '',
  );
  const { run } = await approve(p);
  expect(remote.git('show', 'fix:a'), run.error).toBe('2');
  expect(p.exists(stored)).toBe(false);

  const withPassword = `http://bot:${encodeURIComponent(PASSWORD)}@${host}`;
  const token = 'http://bot:${{ inputs.token }}@${{ item }}/site.git';
  withSteps(p, [
    { id: 'repo', checkout: `${withPassword}/site.git` },
    edit('git push origin HEAD:other; cat "$WORKFLOW_DIR/workflow.yaml"'),
    REVIEW,
  ]);
  expect(await p.json('validate')).toMatchObject([{ rule: 'password-in-url', severity: 'warning' }]);
  const waiting = await p.json('run', 'main');
  const { checkout } = stepOf(waiting, 'repo');
  expect(gitIn(p.path(checkout.folder), 'remote', 'get-url', 'origin')).toBe(repo.checkout);
  expect(checkout.remote).toBe(repo.checkout);
  expect(remote.git('rev-parse', 'other')).toBe(remote.first);
  await p.cli('cancel', waiting.id);
  expect((await p.json('retry', waiting.id)).status).toBe('waiting');

  withSteps(p, [{ for_each: [host], steps: [{ checkout: token }] }], { inputs: { token: null } });
  expect((await p.json('run', 'main', '-i', `token=${encodeURIComponent(PASSWORD)}`)).status).toBe('succeeded');
  expect(spawnSync('grep', ['-rlF', 'l0gin', p.path('.countersign')], { encoding: 'utf8' }).stdout).toBe('');
  expect(await p.json('audit')).toMatchObject({ ok: true });

  withSteps(p.write({ [stored]: `${withPassword}\n` }), [repo]);
  expect((await p.json('run', 'main')).status).toBe('succeeded');
});

test('an ssh key from a secret reaches ssh through an agent, and is written to no file', async (context) => {
  needs(context, !spawnSync('ssh-agent', ['true']).error, 'ssh-agent');
  const p = project();
  const remote = bareRemote(p, 'site', { a: '1' });
  const key = join(p.scratch, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', 'deploy-key', '-f', key]);
  // This stands in for ssh and its server: it runs the remote command here, if the agent has the key.
  p.write({
    [join(p.scratch, 'bin/ssh')]: '#!/bin/bash\nssh-add -l | grep -q deploy-key && exec bash -c "${@: -1}"\n',
  });
  Object.assign(p.env, { PATH: `${p.scratch}/bin:${p.env.PATH}`, KEY: p.read(key) });
  withSteps(p, [{ id: 'repo', checkout: `git@localhost:${remote.bare}`, secrets: ['KEY'] }, REVIEW]);

  expect(resultsOf(await p.json('run', 'main'))).toEqual([remote.first]);
  expect(spawnSync('grep', ['-rlF', 'PRIVATE KEY', p.path('.countersign')], { encoding: 'utf8' }).stdout).toBe('');
});

test('checkouts outlast a kill and a cancel, and processes share one copy of a remote', async () => {
  const p = project({ '.env': 'TOKEN=secret-token\n' });
  const remote = bareRemote(p, 'site', { a: '1' });
  let held: number | undefined = 0;
  const host = await gitServer(p, 'x-access-token:secret-token', async (url) => {
    if (held === undefined || !url.endsWith('/git-upload-pack')) return;
    held++;
    await new Promise(() => {});
  });
  withSteps(p, [{ id: 'repo', checkout: `http://${host}/site.git`, secrets: ['TOKEN'] }]);

  const killed = p.start('run', 'main');
  await until(() => held === 1);
  killed.signal('SIGKILL');
  await killed.done;
  const [first] = await p.json('runs');
  const cancelled = p.start('run', 'main');
  await until(() => held === 2);
  const [second] = await p.json('runs');
  await p.cli('cancel', second.id);
  await cancelled.done;
  expect((await p.json('show', second.id)).status).toBe('cancelled');

  held = undefined;
  const commands = [
    ['resume', first.id],
    ['retry', second.id],
    ['run', 'main'],
  ];
  const runs = await Promise.all(commands.map((words) => p.start(...words, '--json').done));
  expect(runs.map(({ json }) => resultsOf(json))).toEqual(commands.map(() => [remote.first]));
  expect(readdirSync(p.path('.countersign/repositories'))).toHaveLength(1);
});

test('a waiting checkout survives a move and a backup, and goes with its shared copy when it is pruned', async () => {
  const p = project().setClock();
  const remote = bareRemote(p, 'site', { a: '1' });
  gitIn(p.root, 'clone', '--bare', remote.bare, 'site.git');
  withSteps(p, [{ id: 'repo', checkout: '../../site.git' }, edit('echo 2 > a'), REVIEW, PUSH, { stop: 'failed' }]);
  const { steps, decisions } = await p.json('run', 'main');
  const { folder } = steps[0].checkout;

  const backup = await p.json('backup', join(p.scratch, 'backup'));
  const copy = execFileSync('find', [backup.path, '-path', '*/checkouts/*/.git'], { encoding: 'utf8' }).trim();
  expect(gitIn(join(copy, '..'), 'diff', '--shortstat', 'origin/main')).toContain('1 file changed');

  const moved = join(p.scratch, 'elsewhere');
  renameSync(p.root, moved);
  p.write({ 'nothing-here': '' });
  await p.cli('-C', moved, 'show', decisions[0].id);
  await p.cli('-C', moved, 'approve', decisions[0].id);
  expect(gitIn(join(moved, 'site.git'), 'show', 'fix:a')).toBe('2');

  await p.cli('-C', moved, 'prune', '--older-than', '1d');
  expect(gitIn(join(moved, folder), 'log', '--format=%H')).toBe(remote.first);
  p.write({ [join(moved, 'workflows/main/workflow.yaml')]: { steps: [{ run: 'true' }] } }).advanceClock(3 * 86_400_000);
  await p.cli('-C', moved, 'run', 'main');
  await p.cli('-C', moved, 'prune', '--older-than', '1d');
  expect(p.exists(moved, folder)).toBe(false);
  expect(readdirSync(join(moved, '.countersign/repositories'))).toEqual([]);
});
