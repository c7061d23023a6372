import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { listDecisions } from '../../../src/host/store/records/decisions.ts';
import { changedLines } from '../../host/git/support.ts';
import { runInProcess } from '../../support/in-process.ts';
import { workflow } from '../../support/project.ts';

test("an earlier run's commit is in every review until a person approves it or it is reset away", async () => {
  const work = 'cp ../word "$(cat ../word)"; git add .; git commit -qm work; test ! -e broken || test -e ../mended';
  const p = workflow(
    {
      steps: [
        { run: work, workdir: '../../repo' },
        { id: 'review', checkpoint: 'Push it?', reviews: [{ git: '../../repo' }] },
      ],
    },
    { '../home/.gitconfig': '[user]\nname = test\nemail = test@example.com\n', 'repo/own': 'own\n' },
  );
  const sh = (script: string) => execFileSync('sh', ['-ec', script], { cwd: p.path('repo'), env: p.env });
  sh('git init -q; git commit -qm start --allow-empty; git add .; git commit -qm unpushed');
  const review = async (word: string, option: string) => {
    const run = await runInProcess(p.write({ word: `${word}\n` }));
    const [{ content }] = await listDecisions(run.app.store.db, { status: 'open' });
    await run.answer(option);
    return changedLines(run.app.evidence.readVerified(content[0].snapshot));
  };

  await runInProcess(p.write({ word: 'broken\n' }));
  p.write({ mended: '' });
  expect(await review('one', 'reject')).toEqual(['+broken', '+one']);
  expect(await review('two', 'approve')).toEqual(['+broken', '+one', '+two']);
  expect(await review('three', 'reject')).toEqual(['+three']);
  sh('git reset -q --hard HEAD^');
  expect(await review('four', 'approve')).toEqual(['+four']);

  await p.cli('cancel', (await runInProcess(p.write({ word: 'cancelled\n' }))).id);
  expect(await review('five', 'reject')).toEqual(['+cancelled', '+five']);
});

test('an unapproved commit is still shown after the workflow that holds its repository is renamed', async () => {
  const work = 'echo more > "work-$(ls | wc -l)"; git add .; git commit -qm work';
  const p = workflow(
    {
      steps: [
        { run: work, workdir: 'repo' },
        { checkpoint: 'Push it?', reviews: [{ git: 'repo' }] },
      ],
    },
    { '../home/.gitconfig': '[user]\nname = test\nemail = test@example.com\n', 'workflows/main/repo/own': 'own\n' },
  );
  execFileSync('sh', ['-ec', 'git init -q; git add .; git commit -qm start'], {
    cwd: p.path('workflows/main/repo'),
    env: p.env,
  });
  await p.cli('cancel', (await p.json('run', 'main')).id);

  await p.cli('rename', 'main', 'next');
  await p.cli('run', 'next');

  const [{ id }] = await p.json('inbox');
  expect((await p.cli('show', id)).stdout.match(/\+\+\+ b\/work-/g)).toHaveLength(2);
});
