import { readdirSync, rmSync, truncateSync } from 'node:fs';
import { expect } from 'vitest';
import { UPGRADE_LIMITS } from '../../../src/features/upgrades/model/limits.ts';
import { project, type TestProject } from '../../support/project.ts';
import { sqliteTest as test } from '../../support/stores.ts';
import { until } from '../../support/wait.ts';
import {
  backupsOf,
  claim,
  contentsOf,
  contractOf,
  isKilledAt,
  note,
  notesOf,
  onContract,
  results,
  rung,
  UNTIL_GO,
} from './support.ts';

const OLD = { 'seen.txt': 'a\n', 'repo/.git/HEAD': 'main' };
const NEW = { 'seen.txt': 'a\nb\n', 'clone/.git/HEAD': 'main' };
const MIGRATE = 'cd "$STATE_DIR"; echo b >> seen.txt; mv repo clone';
const WIPE = 'rm -rf "$STATE_DIR"/*';
const IDLE = { steps: [{ run: 'true' }] };

const under = (folder: string, files: object) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const stateOf = (p: TestProject, workflow = 'main') => contentsOf(p.path('.countersign/state', workflow));
const withState = (files: object) => onContract('1', { ...under('.countersign/state/main', OLD), ...files }, IDLE);
const migration = (run: string, check = 'true', from = '1', to = '2') =>
  rung(from, to, { steps: [{ run }], verify: [{ run: check }] });

test('a rung’s changes to the state are checked, listed, promoted and backed up, and a check’s are dropped', async () => {
  const p = withState(migration(MIGRATE, `grep b "$STATE_DIR/seen.txt"; ${WIPE}`));

  const {
    upgrades: [applied],
  } = await p.json('upgrade', 'main');

  expect([applied.result, stateOf(p)]).toEqual(['applied', NEW]);
  expect(applied.files).toContainEqual(expect.objectContaining({ path: '$STATE_DIR/seen.txt', change: 'changed' }));
  expect(applied.diff).toContain('+++ b/$STATE_DIR/seen.txt\n@@ -1,1 +1,2 @@\n a\n+b\n');
  expect(contentsOf(p.path(applied.backup))).toEqual({
    ...under('.countersign/state', OLD),
    '.countersign/.gitignore': '*\n',
  });
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('a failed step, a failed check and the check of a claimed contract leave the state alone, with no sandbox', async () => {
  const p = withState({ 'countersign.yaml': 'sandbox: off' });

  expect(results(await p.write(migration(`${WIPE}; false`)).json('upgrade', 'main'))).toEqual(['2 failed']);
  expect(results(await p.write(migration(WIPE, `${WIPE}; false`)).json('upgrade', 'main'))).toEqual(['2 failed']);
  claim(p.write(migration('false', `test -e "$STATE_DIR/seen.txt"; ${WIPE}`)), '2');
  expect(results(await p.json('upgrade', 'main'))).toEqual(['2 verified']);

  expect(stateOf(p)).toEqual(OLD);
});

test('a dry run takes a copy of the state through each rung', async () => {
  const p = withState({ ...migration(MIGRATE), ...migration(`test -d "$STATE_DIR/clone"; ${WIPE}`, 'true', '2', '3') });

  const dry = await p.json('upgrade', 'main', '--dry-run');

  expect([results(dry), stateOf(p), backupsOf(p)]).toEqual([['2 applied', '3 applied'], OLD, {}]);
  expect(dry.upgrades[1].diff).toContain('-a\n-b\n');
});

test('a file that is written to the state while the rung is staged is migrated too', async () => {
  const rename = 'cd "$STATE_DIR"; for file in *.txt; do mv "$file" "${file%.txt}.md"; done';
  const p = withState(migration(`${note('begun')}; ${UNTIL_GO}; ${rename}`));
  const upgrading = p.start('upgrade', 'main', '--json');
  await until(() => notesOf(p).length > 0);

  p.write({ '.countersign/state/main/late.txt': 'late', go: '' });

  expect(results((await upgrading.done).json)).toEqual(['2 applied']);
  expect(Object.keys(stateOf(p))).toEqual(['late.md', 'repo/.git/HEAD', 'seen.md']);
});

test('a large state holds up no rung that leaves it alone, and is not mistaken for an empty one', async () => {
  const script = { 'workflows/main/count.sh': 'ls "$STATE_DIR"', '.countersign/state/main/cache': '' };
  const p = withState({ ...migration('true'), ...migration('bash count.sh', 'true', '2', '3'), ...script });
  truncateSync(p.path('.countersign/state/main/cache'), UPGRADE_LIMITS.unnamedStateBytes + 1);

  const climbed = await p.json('upgrade', 'main');

  expect(results(climbed)).toEqual(['2 applied', '3 failed']);
  expect(climbed.upgrades[1].reason).toContain('does-not-name-STATE_DIR');
});

test('killed at each write of a promotion, the state ends wholly new, migrated once, with its backup', async () => {
  const steps = [{ run: 'cd "$STATE_DIR"; echo b >> seen.txt; rm gone' }];
  const p = project({
    ...rung('1', '2', { steps, verify: [{ present: 'workflow.yaml' }] }),
    'countersign.yaml': 'sandbox: off',
  });
  const old = { 'seen.txt': 'a\n', gone: 'x' };
  const names: string[] = [];
  do {
    const name = `w${names.length + 1}`;
    names.push(name);
    p.write({
      [`workflows/${name}/workflow.yaml`]: { contract: '1', ...IDLE },
      ...under(`.countersign/state/${name}`, old),
    });
  } while (await isKilledAt(p, names.length, 'upgrade', names.at(-1)));

  expect((await p.cli('upgrade', '--all')).code).toBe(0);

  expect(names.length).toBeGreaterThan(15);
  for (const name of names) {
    expect([contractOf(p, name), stateOf(p, name)], name).toEqual(['2', { 'seen.txt': 'a\nb\n' }]);
    expect(Object.values(backupsOf(p, name)), name).toMatchObject([under('.countersign/state', old)]);
  }
});

test('if the folder is cleaned after a kill that left the state half new, the state is put back before the rung runs again', async () => {
  const p = withState(migration(MIGRATE));
  expect(await isKilledAt(p, 'renameSync', 'upgrade', 'main')).toBe(true);
  expect(readdirSync(p.path('.countersign/state/main'))).not.toContain('repo');
  rmSync(p.path('workflows/main/.countersign-incoming'), { recursive: true });

  expect(results(await p.json('run', 'main'))).toEqual(['2 applied']);

  expect(stateOf(p)).toEqual(NEW);
});
