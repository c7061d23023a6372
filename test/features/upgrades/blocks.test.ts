import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { answerOpen } from '../../support/steps.ts';
import { HOUR, MINUTE, startWorker } from '../triggers/support.ts';
import { contractOf, note, notesOf, onContract, promptsOf, results, rung, scriptAgent, TURN } from './support.ts';

const FAILS = { steps: [{ run: `${note('tried')}; echo "no such layout" >&2; exit 1` }] };
const optionsOf = ({ options }) => options.map(({ id }) => id);

async function statuses(p, times: number) {
  const runs = [];
  while (runs.length < times) runs.push(await p.json('run', 'main'));
  return runs.map(({ status }) => status);
}

test('a refusal opens one decision with the reason and the diff, spends no more turns, and its answer is applied', async () => {
  const p = onContract('1', rung('1', '2', { steps: [{ ...TURN[0], retry: 3 }, { run: 'touch done-2' }] }));
  const script = `echo half > half.txt
    case "$prompt" in *"It is in the backups"*) ;; *) call decline_upgrade '{"reason": "The archive is the only copy."}' ;; esac`;
  scriptAgent(p, script, { upgrades: { strikes: 9 } });

  const first = await p.cli('run', 'main', '--json');
  const second = await p.json('run', 'main');
  const [decision, ...others] = await p.json('inbox');

  expect(first.code).toBe(4);
  for (const run of [first.json, second]) {
    expect(run).toMatchObject({
      status: 'blocked',
      blocked_by: 'upgrade declined',
      steps: [],
      decisions: [{ id: decision.id }],
      pulse: { status: 'skipped' },
    });
    expect(run.pulse.reason).toMatch(/upgrade/);
    expect(results(run)).toEqual(['2 declined']);
  }
  expect([others, promptsOf(p).length, optionsOf(decision)]).toEqual([[], 1, ['retry', 'run_on_old', 'keep_blocked']]);
  const shown = (await p.cli('show', decision.id)).stdout;
  expect(shown).toContain('The archive is the only copy.');
  expect(shown).toContain('+half');

  await p.cli('answer', decision.id, 'retry', '--note', 'It is in the backups.');

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', contract: '2' });
  expect(p.read('workflows/main/half.txt')).toBe('half\n');
});

test.for([
  [
    'asks through its tool',
    `touch done-2; call create_human_input_request '{"question": "Keep it?", "options": ["yes"]}'`,
    'declined',
  ],
  ['ends its reply with a question', 'echo "I could move it or delete it. Which would you like?"', 'declined'],
  ['says that it is done', 'echo "All done."', 'failed'],
])('an agent that %s is told from the others', async ([, script, result]) => {
  const p = scriptAgent(onContract('1', rung('1', '2', { steps: TURN })), script);

  const run = await p.json('run', 'main');

  expect([results(run), run.decisions.length, contractOf(p)]).toEqual([[`2 ${result}`], 1, '1']);
});

test('from the third strike a workflow runs on its old contract, is marked so and is reviewed', async () => {
  const p = onContract('1', rung('1', '2', FAILS));
  await p.cli('upgrade', 'main');

  expect(await statuses(p, 2)).toEqual(['blocked', 'blocked']);
  const third = await p.json('run', 'main');

  expect(third).toMatchObject({
    status: 'succeeded',
    contract: '1',
    on_old_contract: true,
    pulse: { status: 'reviewed' },
  });
  expect(third.upgrades).toMatchObject([{ result: 'failed', reason: expect.stringContaining('no such layout') }]);
  expect(await p.json('inbox', '--all')).toMatchObject([{ status: 'open' }]);
  expect(await p.json('upgrades')).toMatchObject([
    { status: 'on_old', stuck: { strikes: 3 }, next: ['show', third.decisions[0].id] },
  ]);

  p.write(rung('1', '2'));
  expect(await p.json('run', 'main')).toMatchObject({ contract: '2', on_old_contract: false });
  expect(await p.json('inbox')).toEqual([]);
});

test.for([
  ['a required rung', rung('1', '2', { ...FAILS, required: true }), 'failed'],
  ['a required rung further up', { ...rung('1', '2', FAILS), ...rung('2', '3', { required: true }) }, 'failed'],
  ['no path', rung('5', '6'), 'no_path'],
])('with %s it stays blocked, and running on the old contract is not offered', async ([, ladder, result]) => {
  const p = onContract('1', { ...ladder, 'countersign.yaml': 'upgrades: { strikes: 1 }' });

  const run = await p.json('run', 'main');

  expect(run).toMatchObject({ status: 'blocked', upgrades: [{ result }] });
  expect(optionsOf(run.decisions[0])).toEqual(['retry', 'keep_blocked']);
});

test.for([
  ['run_on_old', 'succeeded'],
  ['keep_blocked', 'blocked'],
])('the answer %s stands, with no more attempts, until the rung or its script changes', async ([option, status]) => {
  const ladder = rung('1', '2', {
    steps: [{ run: `${note('tried')}; bash "$UPGRADE_DIR/bin/move.sh"` }],
  });
  const p = onContract('1', { ...ladder, 'upgrades/bin/move.sh': 'exit 1' });
  await p.cli('run', 'main');
  await answerOpen(p, option);
  p.write({ 'upgrades/bin/.move.sh.swp': 'An editor has it open.' });

  expect(await statuses(p, 2)).toEqual([status, status]);
  expect(notesOf(p)).toEqual(['tried']);

  p.write({ 'upgrades/bin/move.sh': 'touch done-2' });
  expect(results(await p.json('run', 'main'))).toEqual(['2 applied']);
});

test.for([
  ['keep_blocked', 1, 'blocked'],
  ['run_on_old', 9, 'succeeded'],
])('%s still applies after each further try has failed', async ([option, strikes, status]) => {
  const p = onContract('1', { ...rung('1', '2', FAILS), 'countersign.yaml': { upgrades: { strikes } } });
  await p.cli('upgrade', 'main');
  await answerOpen(p, option);

  await p.cli('upgrade', 'main', '--retry');
  expect(await statuses(p, 1)).toEqual([status]);
  expect((await answerOpen(p, 'retry')).message).toContain(`"${option}", still applies`);

  expect(await statuses(p, 2)).toEqual([status, status]);
  expect(notesOf(p)).toHaveLength(3);
});

test('a required rung refuses the retry of a run on an older contract', async () => {
  const p = onContract('1', {}, { steps: [{ run: 'false' }] });
  const { id } = await p.json('run', 'main');

  const { code, json } = await p.write(rung('1', '2', { required: true })).cli('retry', id, '--json');

  expect([code, json.error.code]).toEqual([5, 'upgrade_required']);
});

test('a blocked run can be retried, and taking the ladder away withdraws its decision', async () => {
  const p = onContract('1', rung('1', '2', FAILS));
  const { id } = await p.json('run', 'main');

  rmSync(p.path('upgrades'), { recursive: true });

  expect(await p.json('retry', id)).toMatchObject({
    status: 'succeeded',
    upgrades: [],
    decisions: [{ status: 'withdrawn' }],
  });
});

test('one answer settles the same question for many workflows, once each has been shown', async () => {
  const other = { 'workflows/other/workflow.yaml': { contract: '1', steps: [{ run: 'true' }] } };
  const p = onContract('1', {
    ...rung('1', '2', { steps: [{ run: 'test -e ../../../../../../ready; touch done-2' }] }),
    ...other,
  });
  const [{ upgrades }] = await p.json('upgrade', '--all');
  const [{ decision }] = upgrades;
  await p.cli('show', decision);

  const partly = await p.cli('answer', decision, 'keep_blocked', '--all', '--json');
  await p.cli('show', decision, '--all');
  const wholly = await p.cli('answer', decision, 'keep_blocked', '--all');

  expect([partly.code, wholly.code]).toEqual([5, 0]);
  expect(partly.json.refused).toMatchObject([{ workflow: 'other', code: 'not_presented' }]);
  expect((await p.json('upgrades')).map(({ stuck }) => stuck.answer)).toEqual(['keep_blocked', 'keep_blocked']);

  p.write({ ready: '' });
  expect((await p.cli('upgrade', '--all')).code).toBe(4);
  expect((await p.json('upgrade', '--all', '--retry')).map(results)).toEqual([['2 applied'], ['2 applied']]);
});

test('scheduled triggers strike, and try a failed rung, at most once an hour', async () => {
  const files = { ...rung('1', '2', FAILS), 'countersign.yaml': 'upgrades: { strikes: 2 }' };
  const p = onContract('1', files, { schedule: { cron: '* * * * *' } }).setClock('2030-01-07T09:00:30Z');
  const worker = await startWorker(p);

  for (const [index, wait] of [MINUTE, MINUTE, MINUTE, HOUR].entries()) {
    p.advanceClock(wait);
    await (wait === HOUR ? worker.logged('run.succeeded') : worker.logged('run.blocked', index + 1));
  }

  expect((await p.json('runs')).map(({ status }) => status)).toEqual(['succeeded', 'blocked', 'blocked', 'blocked']);
  expect([notesOf(p), p.marks()]).toEqual([['tried', 'tried'], ['ran']]);
});
