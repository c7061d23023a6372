import { expect, test } from 'vitest';
import { project, workflow } from '../../support/project.ts';

test('a wrong folder, a name in place of an id and a missing input are each explained', async () => {
  const p = project({ 'workflows/digest/workflow.yaml': { inputs: { topic: {} }, steps: [{ set: { a: '1' } }] } });
  const hint = async (...args) => (await p.json(...args)).error.hint;

  expect(await p.cli('-C', p.env.HOME, 'inbox')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('no project'),
  });
  expect((await p.cli('inbox')).stderr).toBe('');
  expect(await hint('retry', 'digest')).toMatch(/^"digest" is a workflow, and this needs an id\. List/);
  expect(await hint('show', 'digets')).toMatch(/^Did you mean the workflow "digest"\?/);
  expect(await hint('show', 'r-none')).toMatch(/^List/);
  expect(await hint('run', 'digest')).toContain('run digest -i NAME=VALUE');
});

test('a slip in the settings is reported once, with an example', async () => {
  const p = workflow({ steps: [{ prompt: 'Hello' }] }, { 'countersign.yaml': { agents: { default: 'claude' } } });

  expect(await p.json('validate')).toMatchObject([
    { rule: 'wrong-type', message: expect.stringContaining('{ acp: claude }') },
  ]);
});

test("a failed step says what npm's error was, and where an expected file belongs", async () => {
  const npm = ['code ENOENT', 'Could not read package.json', 'A complete log of this run can be found in: /x.log'];
  const p = workflow({
    steps: [
      { run: 'cat >&2; exit 1', stdin: npm.map((line) => `npm error ${line}\n`).join(''), on_error: 'continue' },
      { run: 'echo 1 > rows.json', expect: { files: ['rows.json'] } },
    ],
  });

  const { steps } = await p.json('run', 'main');

  expect(steps[0].error).toBe('It exited with code 1: npm error Could not read package.json');
  expect(steps[1].error).toContain('Write it to "$STEP_OUTPUT_DIR/rows.json"');
});

test('items that differ only at their end can be told apart in the inbox', async () => {
  const repos = ['shop', 'blog'].map((name) => `https://git.example.com/${'group/'.repeat(12)}${name}.git`);
  const p = workflow({ steps: [{ for_each: repos, independent: true, steps: [{ checkpoint: 'Push?' }] }] });

  for (const command of [['run', 'main'], ['inbox']]) {
    const { stdout } = await p.cli(...command);
    for (const name of ['shop', 'blog']) expect(stdout).toMatch(new RegExp(`for "https:\\S*…\\S*/${name}\\.git"`));
  }
});
