import { randomBytes } from 'node:crypto';
import { rmSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LIMITS } from '../../../src/core/limits.ts';
import { HOLD, letGo, untilMarked } from '../../runtime/runs/steps.ts';
import { needs } from '../../support/needs.ts';
import { CLI } from '../../support/project.ts';
import { canMount } from '../../support/sandbox.ts';
import { mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { until } from '../../support/wait.ts';
import {
  backupsOf,
  contentsOf,
  contractOf,
  MANIFEST,
  note,
  notesOf,
  onContract,
  results,
  rung,
  UNTIL_GO,
} from './support.ts';

const doing = (run: string, keys = {}) => rung('1', '2', { steps: [{ run: `touch done-2; ${run}`, ...keys }] });

test('what a rung removes or changes is kept byte for byte, links are not followed, and the rest is not touched', async () => {
  const archive = randomBytes(3000);
  const p = onContract('1', {
    ...doing(
      'rm -r builder outside; chmod +x tool.sh; mkdir outside; echo mine > outside/file; test ! -e node_modules',
    ),
    'workflows/main/builder/old archive/é.bin': archive,
    'workflows/main/tool.sh': 'echo hi',
    'workflows/main/data.csv': 'a,b',
    'workflows/main/node_modules/lib.js': 'library',
    'elsewhere/file': 'theirs',
  }).setClock('2030-01-07T09:00:00Z');
  symlinkSync('../../elsewhere', p.path('workflows/main/outside'));
  const { ino } = statSync(p.path('workflows/main/data.csv'));

  const { upgrades } = await p.json('upgrade', 'main');

  expect(upgrades).toMatchObject([
    { result: 'applied', backup: 'workflows/main/migration-backups/2-20300107T090000Z' },
  ]);
  expect(Object.values(backupsOf(p))).toEqual([
    { 'builder/old archive/é.bin': archive.toString('latin1'), outside: '-> ../../elsewhere', 'tool.sh': 'echo hi' },
  ]);
  expect(
    ['elsewhere/file', 'workflows/main/outside/file', 'workflows/main/node_modules/lib.js'].map((path) => p.read(path)),
  ).toEqual(['theirs', 'mine\n', 'library']);
  expect(statSync(p.path('workflows/main/tool.sh')).mode & 0o111).not.toBe(0);
  expect([statSync(p.path('workflows/main/data.csv')).ino, p.exists('workflows/main/builder')]).toEqual([ino, false]);
});

test("a rung's diff shows text in any encoding, leaves out what Python compiles, and is audited", async () => {
  const utf16 = (text: string) => Buffer.from(`\ufeff${text}\n`, 'utf16le');
  const p = onContract('1', {
    ...doing('cp "$UPGRADE_DIR"/new/* .; mkdir __pycache__; touch __pycache__/lib.pyc'),
    'workflows/main/old.txt': Buffer.from('é\n', 'latin1'),
    'upgrades/new/old.txt': Buffer.from('è\n', 'latin1'),
    'workflows/main/wide.txt': utf16('a\nbefore'),
    'upgrades/new/wide.txt': utf16('a\nafter'),
  });

  const [{ diff, diff_path, files }] = (await p.json('upgrade', 'main')).upgrades;

  expect(diff).toMatch(/-é\n\+è\n.*-before\n\+after\n/s);
  expect(files.map(({ path }) => path)).toEqual(['done-2', 'old.txt', 'wide.txt']);
  rmSync(diff_path);
  expect((await p.write({ [diff_path]: 'forged' }).json('audit')).damage).toMatchObject([{ place: diff_path }]);
});

test.for([
  ['fails halfway', doing('rm archive; exit 1'), 'exited with code 1'],
  ['times out', doing('rm archive; sleep 60', { timeout: '200ms' }), 'timed out'],
  [
    'cannot have its archive kept',
    { ...doing('rm archive'), 'workflows/main/migration-backups': 'a file' },
    'not a folder',
  ],
  [
    'breaks the workflow',
    doing('echo "stepz: []" >> workflow.yaml'),
    'workflows/main/workflow.yaml:5: "stepz" is not a key',
  ],
  ['removes the workflow', doing('rm workflow.yaml'), 'removed workflow.yaml'],
  ['writes over what its copy left out', doing('echo mine > soul.md'), 'the copy left out'],
  [
    'is to remove what its copy left out',
    rung('1', '2', { steps: [{ run: 'rm -f soul.md' }], verify: [{ absent: '*.md' }] }),
    'The workflow has soul.md, which the copy leaves out',
  ],
  ['leaves a link that leads out', doing('ln -s ../../.env secrets'), 'must stay inside'],
])('a rung that %s leaves the folder as it was', async ([, files, reason]) => {
  const p = onContract('1', { ...files, 'workflows/main/archive': 'findings', 'workflows/main/soul.md': 'Goal' });
  const before = contentsOf(p.path('workflows'), /^$/);

  const run = await p.json('run', 'main');

  expect(run.upgrades).toMatchObject([{ result: 'failed', reason: expect.stringContaining(reason) }]);
  expect(contentsOf(p.path('workflows'), /^$/)).toEqual(before);
});

test.for([
  ['a file that it changes', 'notes.txt', 'deferred'],
  ['a new file in a folder that it removes', 'old/new.txt', 'deferred'],
  ["the workflow's own file, which it leaves alone", 'workflow.yaml', 'applied'],
])("a person's edit of %s, while the rung is staged, stands and is no strike", async ([, file, result]) => {
  const ladder = rung('1', '2', {
    steps: [mark('rung', `touch done-2; rm -r old; echo rung > notes.txt; ${note('begun')}; ${UNTIL_GO}`)],
  });
  const p = onContract('1', {
    ...ladder,
    'workflows/main/notes.txt': '',
    'workflows/main/old/a': '',
    'countersign.yaml': 'upgrades: { strikes: 1 }',
  });
  const runner = p.start('run', 'main', '--json');
  await until(() => notesOf(p).length > 0);

  p.write({ [`workflows/main/${file}`]: `# Mine\n${p.read(MANIFEST)}` });
  p.write({ go: '' });

  const { json: run } = await runner.done;
  expect(run).toMatchObject({
    status: result === 'applied' ? 'succeeded' : 'blocked',
    upgrades: [{ result }],
    decisions: [],
  });
  expect(p.read(`workflows/main/${file}`)).toContain('# Mine');
  expect(contractOf(p)).toBe(result === 'applied' ? '2' : '1');
});

test.for(['alive', 'killed'])(
  'a step that still runs in the folder delays promotion, with its runner %s',
  async (state) => {
    const p = onContract(
      '1',
      { 'countersign.yaml': 'sandbox: off' },
      { steps: [mark('step', `${HOLD}; ls >> "$STATE_DIR/marks"`)] },
    );
    const runner = p.start('run', 'main');
    await untilMarked(p, 'step');
    if (state === 'killed') await runner.kill();
    const upgrader = p.write(rung('1', '2')).start('upgrade', 'main', '--json');
    await until(() => upgrader.output.stderr.includes('Waiting for r-'));

    letGo(p);

    expect(results((await upgrader.done).json)).toEqual(['2 applied']);
    expect(p.marks()).toEqual(['step', 'workflow.yaml', '2']);
  },
);

test('after 30 s of a busy folder the rung is deferred with no strike, and the next trigger does not redo its work', async () => {
  const p = onContract(
    '1',
    { 'countersign.yaml': 'upgrades: { strikes: 1 }' },
    { steps: [mark('step', HOLD)] },
  ).setClock();
  p.start('run', 'main');
  await untilMarked(p, 'step');
  const trigger = p
    .write(rung('1', '2', { steps: [{ run: `${note('2')}; touch done-2` }] }))
    .start('run', 'main', '--json');
  await until(() => trigger.output.stderr.includes('Waiting for r-'));

  p.advanceClock(31_000);

  expect((await trigger.done).json).toMatchObject({
    status: 'blocked',
    upgrades: [{ result: 'deferred' }],
    decisions: [],
    pulse: { status: 'skipped', reason: expect.stringContaining('upgrade') },
  });
  letGo(p);
  expect(results(await p.json('run', 'main'))).toEqual(['2 applied']);
  expect([p.marks(), notesOf(p)]).toEqual([['step', 'step'], ['2']]);
});

test('a folder past the limit on a staged copy fails a rung and a dry run with the way out, which works', async () => {
  const p = onContract('1', { ...rung('1', '2'), 'workflows/main/sparse.bin': '' });
  truncateSync(p.path('workflows/main/sparse.bin'), LIMITS.stagedBytes + 1);
  const limit = expect.stringContaining('A staged copy holds up to');

  expect(await p.json('upgrade', 'main', '--dry-run')).toMatchObject({ error: { code: 'not_copied', message: limit } });
  expect((await p.json('upgrade', 'main')).upgrades).toMatchObject([{ result: 'failed', reason: limit }]);

  expect(results(await p.write(rung('1', '2', { only: ['done-2'] })).json('upgrade', 'main'))).toEqual(['2 applied']);
});

test("a secret that a workflow's file spells out is masked in a rung's diff, logs and checks", async () => {
  const files = {
    ...rung('1', '2', {
      steps: [{ run: 'cat keys.txt; mv keys.txt moved.txt' }],
      verify: [{ run: 'cat moved.txt >&2; false' }],
    }),
    'workflows/main/keys.txt': 'hunter2hunter2 https://127.0.0.1/pinged chat 42\n',
    '.env': 'KEY=hunter2hunter2\nPING=https://127.0.0.1/pinged\nCHAT=42',
    'countersign.yaml': { heartbeat_url: { secret: 'PING' }, notify: [{ command: 'true', secrets: ['CHAT'] }] },
  };
  const p = onContract('1', files, { steps: [{ run: 'true', secrets: ['KEY'] }] });

  const [{ diff, checks, attempt }] = (await p.json('upgrade', 'main')).upgrades;

  for (const text of [diff, checks[0].detail, (await p.cli('logs', attempt)).stdout])
    expect(text).toContain('*** *** chat 42');
});

sqliteTest('a disk too full for the backup defers the rung, with no strike and nothing changed', async (context) => {
  needs(context, canMount(), 'unshare, with user namespaces');
  const p = onContract('1', {
    ...doing('rm archive'),
    'countersign.yaml': '{ sandbox: off, upgrades: { strikes: 1 } }',
  });
  const session = `cp -r workflows saved && mount -t tmpfs -o size=1m none workflows && cp -r saved/main workflows || exit
    head -c 700000 /dev/urandom > workflows/main/archive
    "$NODE" "$CLI" run main --json > full.json; ls -A workflows/main > listed
    mount -o remount,size=8m workflows; "$NODE" "$CLI" run main --json > roomy.json`;
  Object.assign(p.env, { NODE: process.execPath, CLI });

  await p.spawn('unshare', ['-Urm', 'bash', '-c', session]).done;

  expect(JSON.parse(p.read('full.json'))).toMatchObject({
    status: 'blocked',
    upgrades: [{ result: 'deferred' }],
    decisions: [],
  });
  expect(p.read('listed')).toBe('archive\nworkflow.yaml\n');
  expect(results(JSON.parse(p.read('roomy.json')))).toEqual(['2 applied']);
});
