import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { mark } from '../../support/steps.ts';
import { decide } from '../decisions/support.ts';
import { promptsOf, repliesOf, turn, withAgent } from './support.ts';

const YIELDS = `if [[ $prompt == *'answered "'* ]]; then echo second >> notes.md; exit; fi
echo first > notes.md
call yield_checkpoint '{"message": "Which store?", "options": ["Use Postgres", {"id": "stop", "label": "Neither"}]}'
call yield_checkpoint '{"message": "And another?"}'`;

test('a yield parks the run, and the step goes on in a later turn with the answer and its files', async () => {
  const p = withAgent(YIELDS, {
    steps: [turn('work', { once: true, expect: { files: ['notes.md'] } }), mark('after')],
  });

  const parked = await p.cli('run', 'main', '--json');

  expect(parked.code).toBe(3);
  expect(p.marks()).toEqual([]);
  expect(repliesOf(parked.json.steps[0]).map(({ status }) => status)).toEqual([200, 409]);
  const [decision] = parked.json.decisions;
  expect(decision).toMatchObject({ kind: 'yield', step: 'work', message: 'Which store?', deadline: null });
  expect(decision.options.map(({ id }) => id)).toEqual(['use-postgres', 'stop']);

  const [shown] = (await p.json('show', decision.id)).content;
  expect(shown).toMatchObject({ author: 'default', files: [{ name: 'reply' }, { name: 'notes.md', text: 'first\n' }] });
  // An option of the agent's is only a word for the agent, whatever it is called.
  expect(await p.json('answer', decision.id, 'Neither', '--note', 'Ask Friday')).toMatchObject({
    run_status: 'succeeded',
  });

  const [work] = (await p.json('show', parked.json.id)).steps;
  expect(work.history.map(({ status }) => status)).toEqual(['yielded', 'succeeded']);
  expect(promptsOf(work)[1]).toMatch(/Which store\?.*answered "stop" \(Neither\).*Ask Friday/s);
  expect(p.read(work.dir, 'notes.md')).toBe('first\nsecond\n');
  expect(p.marks()).toEqual(['after']);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('options are taken in the shapes that an agent may guess, and a yield without any can be approved', async () => {
  const shapes = [
    [{ label: 'In the EU' }, { value: 'us', label: 'In the US', description: 'Further' }],
    [1, 2.5],
    null,
  ];
  const asks = shapes.map(
    (options) => `call create_human_input_request '${JSON.stringify({ question: 'Which?', options })}'`,
  );
  const p = withAgent([...asks, `call yield_checkpoint '{"message": "Go on?"}'`].join('\n'), { steps: [turn('work')] });

  const { decisions } = await p.json('run', 'main');

  expect(decisions.map(({ options }) => options.map(({ id }) => id).join(' ')).sort()).toEqual([
    '1 2.5',
    'answer',
    'approve reject answer',
    'in-the-eu us',
  ]);
});

test('a turn that leaves a link among its outputs fails, naming it, although it has yielded', async () => {
  const p = withAgent(`ln -s notes.md latest; call yield_checkpoint '{"message": "Go on?"}'`, {
    steps: [turn('work')],
  });

  const run = await p.json('run', 'main');

  expect(run).toMatchObject({ status: 'failed', error: expect.stringContaining('latest'), decisions: [] });
});

test('a yield that was cancelled is asked afresh when the run is retried', async () => {
  const p = withAgent(YIELDS, { steps: [turn('work')] });
  const { id } = await p.json('run', 'main');
  await p.cli('cancel', id);

  const run = await p.json('retry', id);

  expect(run.decisions.map(({ status }) => status).sort()).toEqual(['open', 'withdrawn']);
});

const ASKS = `[ -e "$SHARED/signed-out" ] && { echo 'Not logged in' >&2; exit 1; }
[ -e "$SHARED/quiet" ] || call create_human_input_request '{"question": "Which region?", "options": ["north", "south"]}'`;

test('a request does not hold its run, is asked once, and its answer reaches only the next run that can read it', async () => {
  const p = withAgent(ASKS, { steps: [turn('ask'), turn('other', { env: { COUNTERSIGN_TURN_TOKEN: 'none' } })] });
  const isTold = async () =>
    (await p.json('run', 'main')).steps.map((step) => promptsOf(step)[0].includes('answered "south"'));

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded' });
  expect(await isTold()).toEqual([false, false]);
  const inbox = await p.json('inbox');
  expect(inbox).toMatchObject([{ kind: 'request', step: 'ask', message: 'Which region?' }]);
  await decide(p, inbox[0].id, 'south');
  const [failed] = (await p.write({ 'shared/quiet': '', 'shared/signed-out': '' }).json('run', 'main')).steps;
  expect(failed.history[0]).toMatchObject({ status: 'failed', cause: 'login' });
  rmSync(p.path('shared/signed-out'));

  expect(await isTold()).toEqual([true, false]);
  expect(await isTold()).toEqual([false, false]);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('a retracted request is withdrawn if it is open, and its answer reaches nobody if it is not', async () => {
  const p = withAgent(ASKS, { steps: [turn('ask')] });
  const request = async () => (await p.json('run', 'main')).decisions[0].id;
  await p.cli('retract', await request(), '--why', 'Not ours to say');
  expect(await p.json('inbox')).toEqual([]);
  const id = await request();
  await decide(p, id, 'south');

  expect(await p.json('retract', id, '--why', 'Wrong button')).toMatchObject({ id, kind: 'decision' });

  expect(promptsOf((await p.json('run', 'main')).steps[0])[0]).not.toContain('Which region?');
});
