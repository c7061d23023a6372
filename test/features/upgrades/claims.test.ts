import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { answerOpen } from '../../support/steps.ts';
import { claim, contractOf, MANIFEST, onContract, results, rung } from './support.ts';

const LADDER = { ...rung('1', '2'), ...rung('2', '3'), ...rung('3', '4') };

/** A workflow that has been seen on contract 1, before there was a ladder. */
async function seenAtTheFoot() {
  const p = onContract('1');
  await p.cli('run', 'main');
  return p.write(LADDER);
}

const done = (...contracts: string[]) => Object.fromEntries(contracts.map((to) => [`workflows/main/done-${to}`, '']));

test('a contract raised over rungs that were never done runs those rungs, and only those, and files orphan-stamp', async () => {
  const p = await seenAtTheFoot();
  claim(p.write(done('3')), '4');

  const run = await p.json('run', 'main');

  expect(results(run)).toEqual(['2 applied', '3 verified', '4 applied']);
  expect([run.contract, contractOf(p), p.marks()]).toEqual(['4', '4', ['ran', '2', '4', 'ran']]);
  expect(await p.json('findings', '--all')).toMatchObject([
    { rule: 'orphan-stamp', module: 'bug_review', status: 'resolved', count: 1, first_run: run.id },
  ]);
});

test('work that a teammate really did is verified, and not run again', async () => {
  const p = await seenAtTheFoot();
  claim(p.write(done('2', '3')), '3');

  expect(results(await p.json('run', 'main'))).toEqual(['2 verified', '3 verified', '4 applied']);
  expect(p.marks()).toEqual(['ran', '4', 'ran']);
  expect(await p.json('findings')).toEqual([]);
});

test('on first sight only the last rung is verified', async () => {
  const [honest, empty] = [onContract('4', { ...LADDER, ...done('4') }), onContract('4', LADDER)];

  expect(results(await honest.json('run', 'main'))).toEqual(['4 verified']);
  expect(results(await empty.json('run', 'main'))).toEqual(['4 applied']);
});

test('a claim whose rung cannot be done is not the contract of the run', async () => {
  const p = onContract('2', {
    ...rung('1', '2', { steps: [{ run: 'false' }] }),
    'countersign.yaml': 'upgrades: { strikes: 2 }',
  });

  expect(await p.json('run', 'main')).toMatchObject({ status: 'blocked', contract: '1' });
  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', contract: '1', on_old_contract: true });
  expect(await p.json('findings')).toMatchObject([{ rule: 'orphan-stamp', count: 1 }]);
});

test.for([
  ['accept', []],
  ['retry', ['2 applied', '3 verified', '4 verified']],
])(
  'when only an earlier rung fails a person decides, and %s is applied before the next run',
  async ([option, expected]) => {
    const p = await seenAtTheFoot();
    claim(p.write(done('3', '4')), '4');

    const blocked = await p.json('run', 'main');
    await answerOpen(p, option);
    const next = await p.json('run', 'main');

    expect(blocked).toMatchObject({ status: 'blocked', upgrades: [{ to: '2', result: 'failed' }] });
    expect([next.status, next.contract, results(next)]).toEqual(['succeeded', '4', expected]);
  },
);

test('removing the contract opens a decision, and takes the workflow off the ladder only by its answer', async () => {
  const p = await seenAtTheFoot();
  p.write({ [MANIFEST]: p.read(MANIFEST).replace(/^contract: .*/m, '') });

  expect(await p.json('run', 'main')).toMatchObject({ status: 'blocked', decisions: [{ kind: 'upgrade' }] });
  await answerOpen(p, 'accept');

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', contract: null, upgrades: [] });
});

test('an old stamp does not vouch for a checkout that is edited to the same contract, though no trigger saw it', async () => {
  const p = onContract('1', LADDER);
  await p.cli('upgrade', 'main');

  for (const to of ['3', '4']) rmSync(p.path(`workflows/main/done-${to}`));
  claim(p, '2');
  claim(p, '4');

  expect(results(await p.json('run', 'main'))).toEqual(['3 applied', '4 applied']);
  expect(await p.json('findings', '--all')).toMatchObject([{ rule: 'orphan-stamp' }]);
});

test("nor does it vouch for a checkout of the workflow's file alone, if the rung changed that", async () => {
  const steps = [{ run: 'touch done-2; echo "description: Upgraded" >> workflow.yaml' }];
  const p = onContract('1', rung('1', '2', { steps, verify: [{ run: 'grep -q Upgraded workflow.yaml' }] }));
  const old = p.read(MANIFEST);
  await p.cli('upgrade', 'main');

  claim(p.write({ [MANIFEST]: old }), '2');

  expect(results(await p.json('run', 'main'))).toEqual(['2 applied']);
});

test("an ordinary edit of the workflow's file runs no check again", async () => {
  const p = onContract('1', rung('1', '2', { verify: [{ run: 'test -d "$ORIGINAL_DIR"' }] }));
  await p.cli('upgrade', 'main');

  p.write({ [MANIFEST]: `# A comment\n${p.read(MANIFEST)}` });

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', upgrades: [] });
});
