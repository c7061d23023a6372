import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, REPOSITORY } from '../support/project.ts';
import { scriptedModel } from '../support/scripted-model.ts';
import { withAgent } from './support.ts';

const edit = (old_text: string, new_text: string) => ({
  call: 'edit_file',
  with: { path: 'split.mjs', old_text, new_text },
});

test('the issue-to-patch example works until the tests pass, takes a note, and writes the approved patch', async () => {
  const model = await scriptedModel((prompt) => {
    if (prompt.includes('Say who pays more')) return [edit('people. */', 'people. The first pay more. */'), 'Noted.'];
    if (!prompt.includes('an even bill is split evenly'))
      return [edit('/ people)', '/ people) + 1'), 'All tests pass.'];
    return [edit('() => Math.floor(cents / people) + 1', '(_, i) => Math.ceil((cents - i) / people)'), 'Fixed.'];
  });
  const p = project();
  cpSync(join(REPOSITORY, 'examples', 'issue-to-patch'), p.root, { recursive: true });
  withAgent(p, { model: 'scripted', base_url: model.url });
  expect(await p.json('validate')).toEqual([]);

  const { id, steps, decisions } = await p.json('run', 'fix');
  expect(steps.filter(({ id }) => id === 'test').map(({ status }) => status)).toEqual(['failed', 'succeeded']);
  expect((await p.cli('show', decisions[0].id)).stdout).toContain('Math.ceil((cents - i) / people)');
  await p.cli('answer', decisions[0].id, 'revise', '--note', 'Say who pays more');
  const [again] = await p.json('inbox');
  await p.cli('show', again.id);
  await p.cli('approve', again.id);

  const run = await p.json('show', id);
  expect(run).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }, { met: true }] });
  const sample = p.path('workflows/fix/sample');
  execFileSync('git', ['apply', p.path(run.steps.at(-1).dir, 'fix.patch')], { cwd: sample });
  expect(p.read(sample, 'split.mjs')).toContain('The first pay more');
  expect((await import(join(sample, 'split.mjs'))).split(100, 3)).toEqual([34, 33, 33]);
});
