import { expect, test } from 'vitest';
import { CLI, project, workflow } from '../../support/project.ts';

test('completion offers commands, flags, their values, and the names and ids of the project', async () => {
  const p = workflow({ steps: [{ checkpoint: 'Go on?' }] }, { 'workflows/mail/workflow.yaml': { steps: [] } });
  const offered = async (...words: string[]) =>
    (await p.cli('--json', 'completion', 'bash', '--', ...words)).json.map(({ value }) => value);
  expect(await offered('cancel', '')).toEqual([]);
  expect(p.exists('.countersign')).toBe(false);
  const run = await p.json('run', 'main');
  const [gate] = await p.json('inbox');

  const cases = [
    ['ru', ['run', 'runs']],
    ['help inb', ['inbox']],
    ['run ', ['mail', 'main']],
    ['run -i topic = news mail', ['mail']],
    ['run main ', []],
    ['run --no', ['--no-wait']],
    ['runs --status fa', ['failed']],
    ['runs --status = fa', ['failed']],
    ['token ', ['create', 'list', 'revoke']],
    ['import c', ['crontab']],
    ['cancel ', [run.id]],
    ['test --record ', [run.id]],
    ['show ', [gate.id, run.id]],
    [`answer ${gate.id} `, gate.options.map(({ id }) => id)],
    [`-C ${p.scratch} run `, []],
    ['-C nowhere run ', []],
    ['nonsense ', []],
  ];
  for (const [line, values] of cases) expect(await offered(...line.split(' ')), line).toEqual(values);
  expect((await p.json('approve', gate.id)).error.code).toBe('not_presented');
  expect((await p.cli('completion', 'tcsh')).code).toBe(2);
});

test("bash's script completes a folder's name as one quoted word, and runs none of it", async () => {
  const p = project({
    'workflows/a $(touch ran)/workflow.yaml': { steps: [] },
    'bin/countersign': `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"`,
  });
  const { script } = await p.json('completion', 'bash');
  const pressTab = 'COMP_WORDS=(countersign run a); COMP_CWORD=2; _countersign; eval "printf %s/ ${COMPREPLY[*]}"';

  const { stdout } = await p.spawn('bash', ['-c', `PATH=$PWD/bin:$PATH\n${script}\n${pressTab}`]).done;

  expect(stdout).toBe('a $(touch ran)/');
  expect(p.exists('ran')).toBe(false);
});
