import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { onlyRun } from '../../runtime/runs/steps.ts';
import { project, type TestProject } from '../../support/project.ts';
import { answerOpen, mark } from '../../support/steps.ts';
import { sqliteTest as test } from '../../support/stores.ts';
import { until } from '../../support/wait.ts';
import {
  backupsOf,
  contentsOf,
  isKilledAt,
  killAfter,
  MANIFEST,
  note,
  notesOf,
  onContract,
  results,
  rung,
  UNTIL_GO,
} from './support.ts';

const OLD = { 'archive/june.txt': 'nineteen findings', 'edited.txt': 'old\n', turns: 'a file' };
const STEPS = [{ run: 'rm -r archive turns; echo more >> edited.txt; mkdir turns; ln -s ../edited.txt turns/link' }];
const LADDER = {
  ...rung('1', '2', { steps: STEPS, verify: [{ absent: 'archive' }] }),
  'countersign.yaml': 'sandbox: off',
};
const NEW = { 'edited.txt': 'old\nmore\n', 'turns/link': '-> ../edited.txt' };

/** Keeps the folder as the step finds it. */
const LOOK = { id: 'look', run: 'cp -a . "$STATE_DIR/seen"' };

const inFolder = (name: string, files: object) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`workflows/${name}/${path}`, text]));

function seenBy(p: TestProject, name = 'main') {
  const { 'workflow.yaml': yaml, ...files } = contentsOf(p.path('.countersign/state', name, 'seen'));
  return { contract: /contract: "?(\d)/.exec(yaml)[1], files };
}

test('killed at each write of a promotion, the folder is whole before a step runs in it, and no byte is lost', async () => {
  const steps = [{ run: note('$UPGRADE_TO') }, ...STEPS];
  const p = project({ ...LADDER, ...rung('1', '2', { steps, verify: [{ absent: 'archive' }] }) });
  const names: string[] = [];
  do {
    names.push(`w${names.length + 1}`);
    p.write(inFolder(names.at(-1), { ...OLD, 'workflow.yaml': { contract: '1', steps: [LOOK] } }));
  } while (await isKilledAt(p, names.length, 'upgrade', names.at(-1)));
  p.write({ 'workflows/all/workflow.yaml': { steps: names.map((workflow) => ({ workflow })) } });

  const run = await p.json('run', 'all');

  expect(run).toMatchObject({ status: 'succeeded', decisions: [] });
  expect(names.length).toBeGreaterThan(25);
  expect(notesOf(p), 'no rung is run again').toHaveLength(names.length);
  for (const name of names) {
    expect(seenBy(p, name), name).toEqual({ contract: '2', files: NEW });
    expect(Object.values(backupsOf(p, name)), name).toEqual([OLD]);
  }
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('a run that was waiting finds the folder wholly old after an early kill, and wholly new after a late one', async () => {
  const seen = [];
  for (const write of ['writeSync', 'renameSync']) {
    const p = onContract('1', inFolder('main', OLD), { steps: [{ checkpoint: 'Go?' }, LOOK] });
    await p.cli('run', 'main');
    expect(await isKilledAt(p.write(LADDER), write, 'upgrade', 'main')).toBe(true);

    await answerOpen(p, 'approve');

    seen.push({ ...seenBy(p), backups: Object.values(backupsOf(p)) });
  }
  expect(seen).toEqual([
    { contract: '1', files: OLD, backups: [] },
    { contract: '2', files: NEW, backups: [OLD] },
  ]);
});

test('a folder that a kill left looking broken is finished, and an edit made meanwhile is kept', async () => {
  const steps = [{ prompt_file: 'old.md', when: 'false' }, mark('ran')];
  const ladder = rung('1', '2', {
    steps: [{ run: 'mv old.md new.md; sed -i s/old.md/new.md/ workflow.yaml; touch done-2' }],
  });
  const settings = { agents: { default: { command: 'cat' } } };
  const p = onContract('1', { ...ladder, 'workflows/main/old.md': 'Work.', 'countersign.yaml': settings }, { steps });
  expect(await isKilledAt(p, 'renameSync', 'upgrade', 'main')).toBe(true);
  const edited = `# Mine\n${p.read(MANIFEST)}`;

  const run = await p.write({ [MANIFEST]: edited }).json('run', 'main');

  expect(run).toMatchObject({ status: 'succeeded', contract: '2' });
  expect(Object.values(backupsOf(p))).toMatchObject([{ 'old.md': 'Work.', 'workflow.yaml.edited': edited }]);
});

test('a rung that is killed halfway starts again on a fresh copy, and the resumed run lists every rung', async () => {
  const second = rung('2', '3', { steps: [mark('rung', `echo line >> done-3; ${note('rung')}; ${UNTIL_GO}`)] });
  const p = onContract('1', { ...rung('1', '2'), ...second, 'countersign.yaml': 'sandbox: off' });
  const runner = p.start('run', 'main');
  await until(() => notesOf(p).length === 1);
  await runner.kill();

  const resumed = p.start('resume', (await onlyRun(p)).id, '--json');
  await until(() => notesOf(p).length === 2);
  p.write({ go: '' });

  expect(results((await resumed.done).json)).toEqual(['2 applied', '3 applied']);
  expect([p.read('workflows/main/done-3'), p.marks()]).toEqual(['line\n', ['2', 'rung', 'ran']]);
  expect(contentsOf(p.path('.countersign/staging'))).toEqual({});
});

test('a folder that is cleaned after a kill loses no file, and gets no stamp for work that is gone', async () => {
  const p = onContract('1', { ...inFolder('main', OLD), ...LADDER }, { steps: [LOOK] });
  expect(await isKilledAt(p, 'unlinkSync', 'upgrade', 'main')).toBe(true);
  for (const untracked of ['migration-backups', '.countersign-incoming'])
    rmSync(p.path('workflows/main', untracked), { recursive: true });

  expect(results(await p.json('run', 'main'))).toEqual(['2 applied']);

  expect([seenBy(p), Object.values(backupsOf(p))]).toEqual([{ contract: '2', files: NEW }, [OLD]]);
});

test('an attempt that the engine was killed while giving up is started afresh, and blocks no trigger', async () => {
  const p = onContract('1', { ...rung('1', '2'), 'countersign.yaml': 'sandbox: off' });
  // The first kill leaves a run with no step begun. The second falls just after the worker has asked to cancel it.
  await killAfter(p, 'run.created', 'upgrade', 'main');
  await killAfter(p, 'run.cancel_requested', 'worker');

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', upgrades: [{ result: 'applied' }] });
});
