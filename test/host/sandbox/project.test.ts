import { chownSync, readdirSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { Project } from '../../../src/host/project/project.ts';
import { needs } from '../../support/needs.ts';
import { project, type TestProject, workflow } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { forEachUser } from '../../support/users.ts';
import { until } from '../../support/wait.ts';

beforeEach((context) => needs(context, HAS_SANDBOX, 'bubblewrap'));

const SETTINGS = { 'countersign.yaml': { agents: { default: { command: 'cat >/dev/null; eval "$TRY"' } } } };

/** The same lines as a script, as a script that works in the project's folder, and as an agent that may write it all. */
function everyKind(...lines: string[]) {
  const run = ['set +e; cd "$WORKFLOW_DIR/../.."', ...lines, 'true'].join('\n');
  return [
    { id: 'script', run },
    { id: 'in-root', run, workdir: '../..' },
    { id: 'agent', prompt: 'Try.', env: { TRY: run }, writes: ['.', '../..'] },
  ];
}

const namesIn = (p: TestProject, folder: string) => readdirSync(p.path(folder)).sort();

/** Saves as vim does: it moves the old file away, and writes a new one. */
function save(path: string, text: string) {
  const { uid } = statSync(path);
  renameSync(path, `${path}~`);
  writeFileSync(path, text);
  if (uid !== process.getuid()) chownSync(path, uid, uid);
}

forEachUser((asUser) => {
  test('no step creates what defines the project or moves a folder around it, and no placeholder is left', async () => {
    const plant = [
      'mkdir upgrades workflows/main/migration-backups; echo x > upgrades/1.yaml',
      'for name in .env countersign.yml workflows/main/{soul.md,workflow.yml}; do echo x > $name; done',
      'mv workflows/main/prompts workflows/main/moved; mv "$PWD" "$PWD-moved"; mv "${PWD%/*}" "${PWD%/*}-moved"',
    ];
    const steps = [...everyKind(...plant), { prompt_file: 'prompts/one.md' }];
    const p = workflow({ steps }, { ...SETTINGS, 'workflows/main/prompts/one.md': 'Rest.' });

    const run = await asUser(p).json('run', 'main');

    expect(run).toMatchObject({ status: 'succeeded' });
    for (const { concerns } of run.steps.slice(0, 3)) expect(concerns.join()).toMatch(/\.env.*no step may/);
    expect(namesIn(p, '.')).toEqual(['.countersign', 'countersign.yaml', 'workflows']);
    expect(namesIn(p, 'workflows/main')).toEqual(['prompts', 'workflow.yaml']);
    expect(namesIn(p, '.countersign/store').filter((name) => name.startsWith('stand-in'))).toEqual([]);
  });

  test('a file that an editor replaces while a step runs is still guarded, each time', async () => {
    const files = ['countersign.yaml', '.env', 'workflows/main/workflow.yaml'];
    const round = [
      'touch "$RUN_WORKSPACE/ready"; until rm "$RUN_WORKSPACE/saved"; do sleep 0.02; done',
      // In a folder that is watched, the new file is guarded once the engine has been told of it.
      'until [ ! -w workflows/main/workflow.yaml -a ! -w countersign.yaml -a ! -s .env ]; do sleep 0.02; done',
      `for name in ${files.join(' ')}; do echo '# by a step' >> $name; sed -i '1i # by a step' $name; done`,
      'cat .env >> "$RUN_WORKSPACE/read"',
    ];
    const reader = { ...everyKind(...round)[2], id: 'reader', writes: [], reads: ['../..'] };
    const p = workflow({ steps: [...everyKind(...round, ...round), reader] }, { ...SETTINGS, '.env': 'KEY=secret\n' });
    const runner = asUser(p).start('run', 'main', '--json');
    await until(() => p.exists('.countersign/runs') && namesIn(p, '.countersign/runs').length > 0);
    const workspace = `.countersign/runs/${namesIn(p, '.countersign/runs')[0]}/workspace`;

    for (let saves = 0; saves < 7; saves++) {
      await until(() => p.exists(workspace, 'ready'));
      rmSync(p.path(workspace, 'ready'));
      for (const name of files) save(p.path(name), `${p.read(name)}# saved\n`);
      p.write({ [`${workspace}/saved`]: '' });
    }

    expect((await runner.done).json).toMatchObject({ status: 'succeeded' });
    expect(files.map((name) => p.read(name).match(/^# .*/gm))).toEqual(files.map(() => Array(7).fill('# saved')));
    expect(p.read(workspace, 'read')).toBe('');
  });
});

test('a project with no settings file gets none from a step', async () => {
  const p = workflow({ steps: [{ run: 'echo "sandbox: off" > ../../countersign.yaml' }] }).withDefaultChannels();

  await p.cli('run', 'main');

  expect(p.exists('countersign.yaml')).toBe(false);
});

test("steps still write other files in the project's folder and their workflow's, and see each other's at once", async () => {
  const write = (id: string) =>
    ['.', 'workflows/main'].map(
      (
        folder,
      ) => `(set -e; cd ${folder}; echo ${id} >> log; sed -i 's/$/+/' edited; echo new > ${id}.tmp; mv ${id}.tmp ${id}.txt
        rm ${id}.old; mkdir -p ${id}/deep; echo made > ${id}/deep/file; ln -s log ${id}.link; echo ${id} > data/${id})`,
    );
  const ids = ['script', 'in-root', 'agent'];
  const meet = (own: string, other: string) => `cd ../..; touch ${own}; until [ -e ${other} ]; do sleep 0.02; done`;
  const steps = [
    { parallel: 2, steps: [{ run: meet('one', 'two') }, { run: meet('two', 'one'), sandbox: false }] },
    { run: 'rm -r build; mkdir build' },
    { run: 'rm -r build; mkdir build', workdir: '../..' },
    { run: 'rm -r ../../build; mkdir ../../build' },
    // The agent comes last, since scripts that follow it in these folders are confined.
    ...ids.map((id, index) => everyKind(...write(id))[index]),
  ];
  const files = ['edited', 'data/kept', 'build/old', ...ids.map((id) => `${id}.old`)];
  const inBoth = files.flatMap((name) => [name, `workflows/main/${name}`]).map((path) => [path, 'x\n']);
  const p = workflow({ steps }, { ...SETTINGS, ...Object.fromEntries(inBoth) });

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded' });

  for (const folder of ['.', 'workflows/main']) {
    const read = (path: string) => p.read(folder, path).trim();
    expect([read('edited'), namesIn(p, `${folder}/build`), statSync(p.path(folder, 'log')).nlink]).toEqual([
      'x+++',
      [],
      1,
    ]);
    expect(namesIn(p, folder).filter((name) => /\.(old|tmp)$/.test(name))).toEqual([]);
    for (const id of ids)
      expect([`${id}.txt`, `${id}/deep/file`, `data/${id}`, `${id}.link`].map(read)).toEqual([
        'new',
        'made',
        id,
        ids.join('\n'),
      ]);
  }
});

test('a definition that is a link stays that link', async () => {
  const replace = 'rm -f workflows/main/workflow.yaml .env; echo x | tee workflows/main/workflow.yaml .env';
  const p = project({
    ...SETTINGS,
    'real.yaml': { steps: everyKind(replace) },
    'real.env': 'A=1',
    'workflows/main/a': '',
  });
  symlinkSync('../../real.yaml', p.path('workflows/main/workflow.yaml'));
  symlinkSync('real.env', p.path('.env'));
  const before = p.read('real.yaml');

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded' });

  expect([p.read('workflows/main/workflow.yaml'), p.read('.env')]).toEqual([before, 'A=1']);
});

test('settings that lie where steps write do not make a project', () => {
  const planted = ['workflows/main', 'workflows/main/repo', '.countersign/state/main'];
  const p = workflow('', { '.countersign/store/countersign.db': '' });
  for (const folder of [...planted, 'examples/own']) p.write({ [`${folder}/countersign.yaml`]: '' });

  expect(planted.map((folder) => Project.find(p.path(folder)).root)).toEqual(planted.map(() => p.root));
  expect(Project.find(p.path('examples/own')).root).toBe(p.path('examples/own'));
});
