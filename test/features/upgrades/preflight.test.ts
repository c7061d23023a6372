import { expect, test } from 'vitest';
import { onlyRun } from '../../runtime/runs/steps.ts';
import { answerOpen, mark } from '../../support/steps.ts';
import { until } from '../../support/wait.ts';
import { receiver, settings } from '../notify/support.ts';
import {
  contentsOf,
  contractOf,
  MANIFEST,
  note,
  notesOf,
  onContract,
  promptsOf,
  results,
  rung,
  scriptAgent,
  TURN,
  UNTIL_GO,
} from './support.ts';

const VERSIONS = ['1.0.20', '1.0.21', '1.0.22', '1.0.23', '1.0.25'];

test('four rungs run in order, one to a turn, each verified before the next and all before the workflow', async () => {
  const check = { run: `test -e "done-$UPGRADE_TO"; ${note('checked $UPGRADE_TO')}` };
  const rungs = VERSIONS.slice(1).map((to, index) => rung(VERSIONS[index], to, { steps: TURN, verify: [check] }));
  const p = onContract('1.0.20', Object.assign({}, ...rungs), { steps: [{ run: 'echo ran >> ../../notes' }] });
  scriptAgent(p, `${note('turn on $(grep contract workflow.yaml)')}; touch "done-$UPGRADE_TO"`);

  const run = await p.json('run', 'main');

  expect(run).toMatchObject({ status: 'succeeded', contract: '1.0.25', on_old_contract: false });
  expect(run.upgrades).toMatchObject(
    VERSIONS.slice(1).map((to, index) => ({ from: VERSIONS[index], to, result: 'applied' })),
  );
  expect(notesOf(p)).toEqual([
    ...run.upgrades.flatMap(({ from, to }) => [`turn on contract: ${from}`, `checked ${to}`]),
    'ran',
  ]);
  expect(promptsOf(p).map((prompt) => [...new Set(prompt.match(/1\.0\.2\d/g))])).toEqual(
    run.upgrades.map(({ from, to }) => [from, to]),
  );

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', upgrades: [] });
  expect(notesOf(p).slice(-2)).toEqual(['ran', 'ran']);
  expect(await p.json('runs')).toHaveLength(2);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('a run has the upgraded YAML, with its new defaults and children, and keeps it past a gate', async () => {
  const say = { run: 'echo "$A $B" >> "$STATE_DIR/marks"', env: { A: '${{ inputs.a }}', B: '${{ inputs.b }}' } };
  const upgraded = {
    inputs: { a: { default: 'new' }, b: { default: 'new' } },
    steps: [{ checkpoint: 'Go?' }, say, { workflow: 'child' }],
  };
  const p = onContract(
    '1',
    {
      ...rung('1', '2', { steps: [{ run: 'touch done-2; if [ -e next.yaml ]; then mv next.yaml workflow.yaml; fi' }] }),
      'workflows/main/next.yaml': upgraded,
      'workflows/child/workflow.yaml': { contract: '1', steps: [{ run: 'test -e done-2' }] },
    },
    { inputs: { a: { default: 'old' }, b: { default: 'old' } } },
  );

  const run = await p.json('run', 'main', '-i', 'a=old');
  await answerOpen(p, 'approve');

  expect(run.upgrades.map(({ workflow, result }) => `${workflow} ${result}`)).toEqual([
    'main applied',
    'child applied',
  ]);
  expect(run.inputs).toEqual({ a: 'old', b: 'new' });
  expect(p.marks()).toEqual(['old new']);
  expect(await p.json('runs')).toMatchObject([
    { workflow: 'child', status: 'succeeded', contract: '2' },
    { workflow: 'main', status: 'succeeded', contract: '2' },
  ]);
});

test("a child's block is its parent's, before any step of the parent", async () => {
  const p = onContract('1', {
    ...rung('1', '2', { steps: [{ run: 'exit 1' }] }),
    'workflows/parent/workflow.yaml': { steps: [mark('first'), { workflow: 'main' }] },
  });

  const { code, json } = await p.cli('run', 'parent', '--json');

  expect(code).toBe(4);
  expect(json).toMatchObject({ status: 'blocked', steps: [], decisions: [{ workflow: 'main', status: 'open' }] });
});

test('of two triggers at once one upgrades, and both run the new YAML', async () => {
  const steps = [
    mark('rung', `${note('begun')}; ${UNTIL_GO}; touch done-2; sed -i 's/echo ran/echo new/' workflow.yaml`),
  ];
  const p = onContract('1', rung('1', '2', { steps }));
  const first = p.start('run', 'main', '--json');
  await until(() => notesOf(p).length > 0);
  const second = p.start('run', 'main', '--json');
  await until(() => second.output.stderr.includes('Waiting for another upgrade'));

  p.write({ go: '' });

  expect((await first.done).json).toMatchObject({
    status: 'succeeded',
    contract: '2',
    upgrades: [{ result: 'applied' }],
  });
  expect((await second.done).json).toMatchObject({ status: 'succeeded', contract: '2', upgrades: [] });
  expect(p.marks()).toEqual(['rung', 'new', 'new']);
});

test('a run that waits while its folder is upgraded keeps its YAML, and asks before it runs changed code', async () => {
  const steps = [{ checkpoint: 'Go?' }, { id: 'work', run: './work.sh' }];
  const p = onContract('1', { 'workflows/main/work.sh': '#!/bin/sh\necho old' }, { steps });
  await p.cli('run', 'main');
  p.write(rung('1', '2', { steps: [{ run: 'touch done-2; echo "echo new" >> work.sh' }] }));

  expect(await p.json('upgrade', 'main')).toMatchObject({ status: 'upgraded', contract: '2' });
  await answerOpen(p, 'approve');

  expect(await onlyRun(p)).toMatchObject({
    status: 'waiting',
    contract: '1',
    decisions: [{}, { kind: 'code', status: 'open' }],
  });
});

test('cancel ends a run during its upgrade, with the folder as it was and no finally step', async () => {
  const p = onContract('1', rung('1', '2', { steps: [mark('rung', `touch done-2; ${note('begun')}; ${UNTIL_GO}`)] }), {
    finally: [mark('tidy')],
  });
  const runner = p.start('run', 'main', '--json');
  await until(() => notesOf(p).length > 0);

  await p.cli('cancel', (await onlyRun(p)).id);

  expect((await runner.done).json).toMatchObject({ status: 'cancelled', steps: [] });
  expect([contractOf(p), p.marks()]).toEqual(['1', []]);
  p.write({ go: '' });
  expect(results(await p.json('run', 'main'))).toEqual(['2 applied']);
});

test('a dry run shows the diff of each rung on the one before, and changes nothing', async () => {
  const edit = (word: string) => ({
    steps: [{ run: `echo ${word} >> notes.txt; touch "$STATE_DIR/${word}"` }],
    verify: [{ present: 'notes.txt' }],
  });
  const p = onContract('1', {
    ...rung('1', '2', edit('second')),
    ...rung('2', '3', edit('third')),
    'workflows/main/notes.txt': 'first\n',
  });
  const before = contentsOf(p.path('workflows'), /^$/);

  const dry = await p.json('upgrade', 'main', '--dry-run');

  expect(dry).toMatchObject({ dry_run: true, contract: '3', status: 'upgraded' });
  expect(dry.upgrades[1].diff).toContain(
    '--- a/notes.txt\n+++ b/notes.txt\n@@ -1,2 +1,3 @@\n first\n second\n+third\n',
  );
  expect(contentsOf(p.path('workflows'), /^$/)).toEqual(before);
  expect(p.exists('.countersign/state/main/second')).toBe(false);
  expect(await p.json('upgrades', 'main')).toMatchObject([
    { contract: '1', status: 'owes', owed: [{ to: '2' }, { to: '3' }], next: ['upgrade', 'main'], attempts: [] },
  ]);
});

test('an unreadable manifest is an error that notifies once, is no block, and holds up no other workflow', async () => {
  const target = await receiver();
  const p = onContract('1', {
    ...rung('1', '2'),
    'workflows/other/workflow.yaml': { contract: '1', steps: [{ run: 'true' }] },
    ...settings([{ webhook: target.url }]),
  });
  const sound = p.read(MANIFEST);
  p.write({ [MANIFEST]: 'contract: 1\nsteps: [' });

  const all = await p.cli('upgrade', '--all', '--json');

  expect([all.code, ...all.json.map(({ status }) => status)]).toEqual([2, 'error', 'upgraded']);
  for (const _ of [1, 2]) expect((await p.cli('run', 'main')).code).toBe(2);
  expect([await p.json('inbox'), target.types()]).toEqual([[], ['definition.broken']]);

  await p.write({ [MANIFEST]: sound }).cli('run', 'main');
  expect(target.types()).toEqual(['definition.broken', 'definition.mended']);
});
