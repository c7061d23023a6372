import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { asked, decide, park, REVISABLE } from './support.ts';

const GATED = { steps: [mark('draft'), { id: 'review', checkpoint: 'Send it?' }, mark('send')] };

test('a run parks at a hard gate, and goes on once a person has been shown it and approves', async () => {
  const p = workflow(GATED).setClock('2030-01-07T09:00:00Z');

  const { code, json: run } = await p.cli('run', 'main', '--json');
  expect(code).toBe(3);
  expect(run).toMatchObject({ status: 'waiting', steps: [{ status: 'succeeded' }, { status: 'waiting' }] });
  const [open] = await p.json('inbox');
  expect(open).toMatchObject({
    kind: 'checkpoint',
    workflow: 'main',
    run: run.id,
    step: 'review',
    status: 'open',
    message: 'Send it?',
    options: [{ id: 'approve' }, { id: 'reject' }],
    opened_at: '2030-01-07T09:00:00.000Z',
    deadline: null,
    presented: false,
    option: null,
    decided_at: null,
    decided_by: null,
  });

  const unseen = await p.cli('approve', open.id, '--json');
  expect([unseen.code, unseen.json.error.code]).toEqual([5, 'not_presented']);
  expect(unseen.stderr).toContain(`countersign show ${open.id}`);
  expect(p.marks()).toEqual(['draft']);

  expect((await p.cli('show', open.id.slice(0, 6))).stdout).toMatch(/Send it\?[\s\S]*approve .*continues the run/);
  p.advanceClock(1000);
  const approved = await p.cli('approve', open.id, '--note', 'Looks right', '--json');
  expect(approved.code).toBe(0);
  expect(approved.json).toMatchObject({
    status: 'decided',
    option: 'approve',
    note: 'Looks right',
    presented: true,
    decided_at: '2030-01-07T09:00:01.000Z',
    decided_by: { kind: 'person', channel: 'cli' },
    run_status: 'succeeded',
  });
  expect(p.marks()).toEqual(['draft', 'send']);
  expect(await p.json('inbox')).toEqual([]);
  expect(await p.json('inbox', '--all')).toMatchObject([{ id: open.id, option: 'approve' }]);
});

test('a rejection is recorded with exit code 0, stops the run, and cannot be answered over', async () => {
  const p = workflow({ ...GATED, finally: [mark('tidy')] });
  const { run, decision } = await park(p);
  await p.cli('show', decision);

  expect((await p.cli('reject', decision)).code).toBe(0);

  const again = await p.cli('approve', decision);
  expect(again.code).toBe(5);
  expect(again.stderr).toMatch(/already answered "reject" by .*person/);
  const resumed = await p.cli('resume', run, '--json');
  expect([resumed.code, resumed.json.status]).toEqual([1, 'stopped']);
  expect(p.marks()).toEqual(['draft', 'tidy']);
});

test('a hard gate outlasts a killed runner, a new run and a year, and its id still works', async () => {
  const p = workflow(GATED).setClock();
  const waiting = p.start('run', 'main', '--wait');
  const decision = await asked(waiting);
  await waiting.kill();
  p.advanceClock(365 * 86_400_000);
  const newer = await park(p);

  const [first, second] = await p.json('inbox');
  expect([first.id, second.id]).toEqual([decision, newer.decision]);
  expect((await p.cli('resume', first.run)).code).toBe(3);
  expect((await decide(p, decision, 'approve')).json.run_status).toBe('succeeded');
  expect(p.marks()).toEqual(['draft', 'draft', 'send']);
});

test('--wait stays at a hard gate, and of two answers that race one wins and the other is told who did', async () => {
  const p = workflow(GATED);
  const waiting = p.start('run', 'main', '--wait');
  const decision = await asked(waiting);
  await p.cli('show', decision);

  const answers = await Promise.all(['approve', 'reject'].map((option) => p.cliProcess(option, decision, '--json')));

  const [winner, loser] = answers.toSorted((a, b) => a.code - b.code);
  expect([winner.code, loser.code]).toEqual([0, 5]);
  expect(loser.json.error.message).toContain(`"${winner.json.option}" by ${winner.json.decided_by.name} (person, cli)`);
  const isApproved = winner.json.option === 'approve';
  expect((await waiting.done).code).toBe(isApproved ? 0 : 1);
  expect(p.marks()).toEqual(isApproved ? ['draft', 'send'] : ['draft']);
});

test('options jump, set variables and ask for notes, and each visit to a gate is a new decision', async () => {
  const p = workflow({
    vars: { rounds: 1 },
    steps: [
      { id: 'draft', run: 'echo "draft $NOTE" >> "$STATE_DIR/marks"', env: { NOTE: '${{ steps.review.note }}' } },
      {
        id: 'review',
        checkpoint: 'Round ${{ vars.rounds }}?',
        options: REVISABLE.with(1, { ...REVISABLE[1], set: { rounds: 'vars.rounds + 1' } }),
      },
      {
        run: 'echo "$SAID" >> "$STATE_DIR/marks"',
        env: { SAID: '${{ steps.review.option }} by a ${{ steps.review.decided_by.kind }}' },
      },
    ],
  });
  const { decision } = await park(p);

  const misspelt = await decide(p, decision, 'revsie');
  expect([misspelt.code, misspelt.json.error.hint]).toEqual([2, 'Did you mean "revise"?']);
  const blank = await p.cli('answer', decision, 'revise', '--note', ' ', '--json');
  expect([blank.code, blank.json.error.code]).toEqual([2, 'note_required']);
  expect((await p.cli('answer', decision, 'revise', '--note', 'no `$(shell)`')).code).toBe(0);

  const [again] = await p.json('inbox');
  expect(again).toMatchObject({ message: 'Round 2?', presented: false });
  expect(again.id).not.toBe(decision);
  await decide(p, again.id, 'approve');
  expect(p.marks()).toEqual(['draft ', 'draft no `$(shell)`', 'approve by a person']);
});

test('cancelling a run withdraws its question, and an id that names nothing is bad usage', async () => {
  const p = workflow(GATED);
  const { run, decision } = await park(p);
  await p.cli('cancel', run);

  const late = await p.cli('approve', decision, '--json');

  expect([late.code, late.json.error.code]).toEqual([5, 'withdrawn']);
  expect((await p.cli('approve', 'd-zzzzzzzzzzzzz')).code).toBe(2);
  expect(p.marks()).toEqual(['draft']);
});

test('gates that open together are listed in the order of their items', async () => {
  const items = Array.from({ length: 12 }, (_, index) => index);
  const p = workflow({ steps: [{ for_each: items, parallel: 12, steps: [{ checkpoint: 'Send it?' }] }] }).setClock();
  await p.cli('run', 'main');

  expect((await p.json('inbox')).map(({ item }) => Number(item))).toEqual(items);
});
