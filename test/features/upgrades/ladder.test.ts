import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { contractOf, MANIFEST, onContract, results, rung } from './support.ts';

const rules = (problems) => problems.map(({ file, rule, severity }) => `${file} ${severity} ${rule}`);

test('validate refuses a cycle, a fork, a rung with no checks, and steps that a rung cannot have', async () => {
  const p = onContract('1', {
    ...rung('1', '2'),
    'upgrades/back.yaml': { from: '2', to: '1', verify: [{ absent: 'x' }] },
    'upgrades/fork.yaml': { from: '1.0', to: '3', verify: [{ absent: 'x' }] },
    'upgrades/unchecked.yaml': { from: '3', to: '4', steps: [{ run: 'true' }] },
    'upgrades/empty.yaml': { from: '4', to: '5', verify: [] },
    'upgrades/gate.yaml': { from: '5', to: '6', steps: [{ checkpoint: 'Go?' }], verify: [{ absent: 'soul.md' }] },
    'upgrades/outside.yaml': { from: '6', to: '7', verify: [{ absent: '../other' }] },
  });

  const { code, json } = await p.cli('validate', '--json');

  expect(code).toBe(2);
  expect(rules(json)).toEqual([
    'upgrades/back.yaml error ladder-cycle',
    'upgrades/empty.yaml error wrong-value',
    'upgrades/fork.yaml error ladder-fork',
    'upgrades/gate.yaml error step-kind',
    'upgrades/gate.yaml warning check-outside-copy',
    'upgrades/outside.yaml error wrong-value',
    'upgrades/unchecked.yaml error missing-key',
  ]);
});

test('validate names the checks that would pass whatever the folder holds, and the rungs that are not read', async () => {
  const checking = (...paths: string[]) => rung('1', '2', { verify: paths.map((absent) => ({ absent })) });
  const [second] = Object.values(rung('1', '2'));
  const [third] = Object.values(rung('2', '3'));
  const p = onContract('1', checking('old\\a.html', '$WORKFLOW_DIR/a', '~/a', '!a'));

  expect(rules(await p.json('validate'))).toEqual(Array(4).fill('upgrades/2.yaml error wrong-value'));

  p.write(checking('workflows/main/a', 'a, b', 'lib/node_modules', '{a, b}'));
  for (const copy of ['2.yaml~', '#2.yaml#', '.#2.yaml', '2.yaml.orig']) p.write({ [`upgrades/${copy}`]: second });
  p.write({ 'upgrades/3.yaml.txt': third, 'upgrades/3/upgrade.yaml': third });

  expect(rules(await p.json('validate'))).toEqual([
    'upgrades/2.yaml warning suspect-path',
    'upgrades/2.yaml warning suspect-path',
    'upgrades/2.yaml warning check-outside-copy',
    'upgrades/3.yaml.txt warning unread-rung',
    'upgrades/3/upgrade.yaml warning unread-rung',
  ]);
});

test('a broken ladder fails the runs of the workflows on it, and no others', async () => {
  const p = onContract('1', {
    'upgrades/2.yaml': 'from: 1\nto: 2\n',
    'workflows/free/workflow.yaml': 'steps: [{ run: "true" }]',
  });

  const broken = await p.cli('run', 'main');

  expect(broken.code).toBe(2);
  expect(broken.stderr).toContain('upgrades/2.yaml:1:1');
  expect(await p.json('runs', 'main')).toMatchObject([{ status: 'failed', steps: [], decisions: [] }]);
  expect(await p.json('run', 'free')).toMatchObject({ status: 'succeeded', contract: null, upgrades: [] });
});

test('validate names a workflow whose contract has no path', async () => {
  const p = onContract('1.1', rung('1.9', '1.10'));

  const [problem, ...others] = await p.json('validate');

  expect(others).toEqual([]);
  expect(problem).toMatchObject({ file: MANIFEST, line: 1, rule: 'no-path' });
  expect(problem.message).toContain('"main"');
});

test('versions compare by number and keep their zeros, in files saved with a BOM and CRLF', async () => {
  const saved = (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
  const step = 'steps:\n  - run: echo "$V" >> "$STATE_DIR/marks"\n    env: { V: 2.50 }\n';
  const p = project({
    [MANIFEST]: saved('# Ours\ncontract:   1.9  # by the engine\n\nsteps: [{ run: "true" }]\n'),
    'upgrades/1.10.yaml': saved(`from: 1.9\nto: 1.10\n${step}verify: [{ run: true }]\n`),
    'upgrades/1.20.yml': saved('from: 1.10\nto: 1.20\nverify: [{ present: workflow.yaml }]\n'),
  });

  const run = await p.json('run', 'main');

  expect(results(run)).toEqual(['1.10 applied', '1.20 applied']);
  expect(run.contract).toBe('1.20');
  expect(p.marks()).toEqual(['2.50']);
  expect(p.read(MANIFEST)).toBe(saved('# Ours\ncontract:   1.20  # by the engine\n\nsteps: [{ run: "true" }]\n'));
});

test('a draft is applied only to the workflow that upgrade names, and its failure holds up nothing', async () => {
  const other = {
    'workflows/other/workflow.yaml': { contract: '1', steps: [{ run: 'true' }] },
    'workflows/other/unfit': '',
  };
  const draft = rung('2', '3', { draft: true, verify: [{ present: 'done-3' }, { absent: 'unfit' }] });
  const p = onContract('1', { ...rung('1', '2'), ...draft, ...other });

  expect((await p.json('upgrade', '--all')).map(results)).toEqual([['2 applied'], ['2 applied']]);
  expect(results(await p.json('upgrade', 'main'))).toEqual(['3 applied']);
  expect((await p.cli('upgrade', 'other')).code).toBe(4);

  expect(await p.json('run', 'other')).toMatchObject({
    status: 'succeeded',
    contract: '2',
    upgrades: [],
    decisions: [],
  });
  expect((await p.json('upgrades')).map(({ status }) => status)).toEqual(['current', 'draft']);
  expect(contractOf(p)).toBe('3');
});
