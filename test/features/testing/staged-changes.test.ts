import { expect, test } from 'vitest';
import { hashFiles } from '../../../src/host/project/workflows/step-files.ts';
import { needs } from '../../support/needs.ts';
import { project } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { contractOf, MANIFEST, scriptAgent, TURN } from '../upgrades/support.ts';
import { addTests } from './support.ts';

test("an upgrade must pass the workflow's tests, which its agent cannot change", async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const p = project({
    [MANIFEST]: { contract: '1', steps: [{ id: 'greet', run: 'sh greet.sh' }] },
    'workflows/main/greet.sh': 'echo hello # OLD\n',
    'workflows/main/tests/fixtures/greeting.txt': 'hello\n',
    'upgrades/2.yaml': { from: '1', to: '2', steps: TURN, verify: [{ run: '! grep -r OLD .' }] },
  });
  addTests(p, { greets: { description: 'OLD', expect: { steps: { greet: { text_file: 'fixtures/greeting.txt' } } } } });
  const upgrade = async (script: string) => JSON.stringify(await scriptAgent(p, script).json('upgrade', 'main'));

  expect(await upgrade('echo "echo bye" > greet.sh')).toMatch(/test: greets.*expected: hello/);
  expect(await upgrade('echo "echo bye" > greet.sh; echo bye > tests/fixtures/greeting.txt')).toContain(
    'cannot change',
  );
  expect(await upgrade('echo "echo bye" > greet.sh; rm -r tests')).toContain('cannot change');
  expect(contractOf(p)).toBe('1');

  await upgrade('echo "echo hello" > greet.sh');
  expect(contractOf(p)).toBe('2');
});

test("tests are not part of a step's code, unless it names their folder", async () => {
  const p = project({ 'a.py': '', 'tests/test_a.py': '', 'tests/day.yaml': '', 'tests/fixtures/a.csv': '' });

  for (const pattern of ['.', '**'])
    expect(Object.keys(await hashFiles(p.root, [pattern]))).toEqual(['a.py', 'tests/test_a.py']);
  expect(Object.keys(await hashFiles(p.root, ['tests']))).toHaveLength(3);
});
