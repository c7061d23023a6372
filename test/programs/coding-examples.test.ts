import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, REPOSITORY, type TestProject } from '../support/project.ts';
import { realAgent } from '../support/real-agent.ts';
import { bareRemote, gitIn } from '../support/remotes.ts';
import { scriptedModel } from '../support/scripted-model.ts';
import { until } from '../support/wait.ts';
import { withAgent } from './support.ts';

function copyOf(example: string) {
  const p = project();
  cpSync(join(REPOSITORY, 'examples', example), p.root, { recursive: true });
  return p;
}

async function answer(p: TestProject, { id }, ...words: string[]) {
  const { stdout } = await p.cli('show', id);
  await p.cli('answer', id, ...words);
  return stdout;
}

/** Starts a command, and kills it once a condition holds. */
async function killWhen(p: TestProject, isTime: () => boolean, ...words: string[]) {
  const started = p.start(...words);
  await until(isTime);
  started.signal('SIGKILL');
  await started.done;
}

/** Has the next push wait in the remote's hook. Returns a test of whether it has got there, which lets later pushes by. */
function holdPush(p: TestProject, bare: string) {
  const hook = join(bare, 'hooks', 'pre-receive');
  p.write({ [hook]: '#!/bin/sh\ntouch held\nexec sleep 600\n' });
  return () => {
    if (p.exists(bare, 'held')) rmSync(hook);
    return !p.exists(hook);
  };
}

test('issue-to-patch works until the tests pass, takes a note, and pushes the approved patch, through a kill', async (context) => {
  const model = await scriptedModel((prompt) => {
    if (prompt.includes('Say who pays more'))
      return [{ shell: "sed -i '1s/people./people. The first pay more./' split.mjs" }, 'Noted.'];
    if (!prompt.includes('an even bill is split evenly'))
      return [{ shell: "sed -i 's/people));/people) + 1);/' split.mjs" }, 'All tests pass.'];
    return [
      { shell: "sed -i 's|() => .*|(_, i) => Math.ceil((cents - i) / people));|' split.mjs && git commit -qam Fix" },
      'Fixed.',
    ];
  });
  const p = copyOf('issue-to-patch');
  const sample = (name: string) => [name, p.read('workflows/fix/sample', name)];
  const remote = bareRemote(p, 'shop', Object.fromEntries(['split.mjs', 'split.test.mjs'].map(sample)));
  withAgent(p, realAgent(context, p, 'claude', model));

  await killWhen(p, () => model.requests.length > 0, 'run', 'fix', '-i', `repo=${remote.bare}`, '-i', 'push=true');
  const [{ id }] = await p.json('runs');
  const { steps, decisions, error } = await p.json('resume', id);
  expect(
    steps.filter(({ id }) => id === 'test').map(({ status }) => status),
    error,
  ).toEqual(['failed', 'succeeded']);
  expect(await answer(p, decisions[0], 'revise', '--note', 'Say who pays more')).toContain(
    'Math.ceil((cents - i) / people)',
  );
  await answer(p, (await p.json('inbox'))[0], 'approve');

  const run = await p.json('show', id);
  expect(run).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }, { met: true }] });
  gitIn(remote.work, 'am', p.path(run.steps.find(({ id }) => id === 'patch').dir, 'fix.patch'));
  expect(gitIn(remote.work, 'rev-parse', 'HEAD^{tree}')).toBe(remote.git('rev-parse', `fix/${id}-1^{tree}`));
  expect(p.read(remote.work, 'split.mjs')).toContain('The first pay more');
  expect((await import(join(remote.work, 'split.mjs'))).split(100, 3)).toEqual([34, 33, 33]);
}, 180_000);

test('many-repositories pushes only what is approved, through a kill, and retries only what failed', async (context) => {
  const model = await scriptedModel([{ shell: 'echo 22 > .nvmrc' }, 'Done.']);
  const p = copyOf('many-repositories');
  const [shop, blog] = ['shop', 'blog'].map((name) => bareRemote(p, name, { '.nvmrc': '18\n' }));
  const late = join(p.scratch, 'wiki.git');
  withAgent(p, realAgent(context, p, 'claude', model));

  const { id, error } = await p.json('run', 'change', '-i', `repos=${JSON.stringify([shop.bare, blog.bare, late])}`);
  const inbox = await p.json('inbox');
  expect(inbox, error).toHaveLength(2);
  const [ofShop, ofBlog] = [shop, blog].map(({ bare }) => inbox.find(({ message }) => message.includes(bare)));
  await answer(p, ofBlog, 'reject');
  await p.cli('show', ofShop.id);
  await killWhen(p, holdPush(p, shop.bare), 'approve', ofShop.id);
  const failed = await p.json('resume', id);
  expect(failed.error).toMatch(/1 succeeded, 1 rejected, 1 failed.*does not appear to be a git repository/);

  const wiki = bareRemote(p, 'wiki', { '.nvmrc': '22\n' });
  // An agent is slow to start, and this last turn has nothing to change.
  withAgent(p, { command: ['bash', '-c', 'echo Nothing to do.'] });
  const run = await p.json('retry', id);
  expect(run, run.error).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }] });
  expect(run.decisions).toHaveLength(2);
  expect(run.steps.flatMap(({ commits }) => commits)).toMatchObject([{ commit: shop.git('rev-parse', 'node-22') }]);
  expect(shop.git('show', 'node-22:.nvmrc')).toBe('22');
  expect([blog, wiki].map(({ git }) => git('branch', '--list', 'node-22'))).toEqual(['', '']);
}, 180_000);
