import { expect, test } from 'vitest';
import {
  act,
  answer,
  definition,
  gate,
  importing,
  is,
  open,
  ran,
  say,
  single,
  started,
  use,
  withSource,
} from './support.ts';

const sets = (id, setVariable, rest = {}) => ({ id, label: id, effect: { setVariable, ...rest } });
const logsOf = async (p, run) => (await p.cli('logs', run.id)).stdout;

test('a "set" may assign in its message, append by its description, or name nothing', async () => {
  const add = { action: 'set', target: 'seen', value: '{count}', description: 'Append the count.' };
  const steps = [
    act('mark', { action: 'set', message: 'count=2' }, add, { action: 'set', message: 'is_ready=true' }, add),
    act('vague', { action: 'set', message: 'Remember this' }),
    { ...say('tell', 'Seen {seen}'), when: 'is_ready == true' },
  ];
  const { p, run, notes } = await started(single([{ id: 'a', steps }]));
  expect(await logsOf(p, run)).toMatch(/Remember this[\s\S]*Seen \[2,2\]/);
  expect(notes.map(({ rule }) => rule)).toEqual(expect.arrayContaining(['appended', 'no-effect']));
});

test.each([
  ['names', { when: '!(url != null && (url == false || url == 0 || url == "" || url))' }, { recordReply: 'url' }],
  ['waits for', { condition: { type: 'simple', variable: 'url', operator: 'notExists' } }, undefined],
])('typed text lands in the variable that the gate %s', async (_, keys, effect) => {
  const steps = [gate('ask', [{ id: 'provided', label: 'Given', effect }], keys), say('tell', 'At {url}')];
  const { p, run } = await started(single([{ id: 'a', steps }], { variables: [{ name: 'url', type: 'string' }] }));
  expect(await logsOf(p, await answer(p, run, 'provided', 'the usual place'))).toContain('At the usual place');
});

test('in a loop that waits for approval, "amend" reaches the step that amends', async () => {
  const body = [
    gate('plan-approved', [sets('approve', { is_approved: true }), 'amend']),
    use('amend-plan', 'work', { when: 'is_approved == false' }),
  ];
  const loop = { kind: 'loop', id: 'agree', loopType: 'doWhile', condition: is('is_approved', false), steps: body };
  const { p, run } = await started(
    single([{ id: 'a', steps: [use('work'), loop], outcome: ['A user-approved plan'] }]),
  );
  const amended = await answer(p, run, 'amend', 'Add a probe');
  expect(p.read(amended.steps.find(({ id }) => id === 'amend-plan').dir, 'prompt.txt')).toContain('Add a probe');
  expect(await answer(p, amended, 'approve')).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }] });
});

test('a way back waits for the step that counts the round, where all the rest is guarded', async () => {
  const steps = [
    use('fix', 'work', { when: 'round > 0' }),
    gate('verdict', [sets('revise', { again: true }, { transitionTo: 'a' }), sets('accept', { again: false })]),
    { ...act('count', { action: 'set', target: 'round', value: 1 }), when: 'again == true' },
    use('ship', 'work', { when: 'again != true' }),
  ];
  const { p, run } = await started(single([{ id: 'a', steps }]));
  const second = await answer(p, run, 'revise');
  expect(open(second).step).toBe('verdict');
  expect(ran(second)).toContain('fix');
  expect(ran(second)).not.toContain('ship');
  expect(await answer(p, second, 'accept')).toMatchObject({ status: 'succeeded' });
});

test('"do not modify" and "discuss" with no effect are not taken as approval', async () => {
  const options = ['apply', { id: 'plan-only', label: 'Plan only: do not modify it' }, 'discuss'];
  const p = withSource(single([{ id: 'a', steps: [use('work'), gate('ask', options)] }]));
  await importing(p);
  expect(definition(p, 'w').steps[0].steps[1].options.map(({ then }) => then)).toEqual([
    'continue',
    'stop',
    { goto: 'work' },
  ]);
});

test('an agent judges a flag that no step raises, and a loop that has no condition or list', async () => {
  const steps = [
    act('ready', { action: 'validate', target: 'has_read_guide' }),
    { kind: 'loop', id: 'polish', loopType: 'while', maxIterations: 2, steps: [say('pass')] },
    { kind: 'loop', id: 'each', loopType: 'forEach', steps: [say('item')] },
  ];
  const variables = [{ name: 'has_read_guide', type: 'boolean', defaultValue: false }];
  const { run } = await started(single([{ id: 'a', steps }], { variables }), { polish_again: true, each_items: [1] });
  expect(run.status, run.error).toBe('succeeded');
  expect(ran(run).filter((id) => /^(pass|item)$/.test(id))).toEqual(['pass', 'pass', 'item']);
});

test("an output lands in the variable whose name the step gives, so a loop ends without its gate's help", async () => {
  const declared =
    '### flag\n\nBag name of the boolean that is true while there is more.\n\n### tone\n\nHow to say it.';
  const bound = use('dig', { name: 'dig', inputs: { flag: 'has_more', tone: 'dry' } });
  const ask = gate('enough', [sets('yes', { has_more: false })], { when: 'has_more && tone == dry' });
  const loop = { kind: 'loop', id: 'deeper', loopType: 'while', condition: is('has_more', true), steps: [bound, ask] };
  const variables = [{ name: 'has_more', type: 'boolean', defaultValue: true }];
  const source = {
    ...single([{ id: 'a', steps: [loop] }], { variables }),
    'w/techniques/dig.md': `## Inputs\n\n${declared}\n\n## Outputs\n\n${declared}\n`,
  };

  const { p, run } = await started(source, { flag: false, tone: 'dry' });

  expect(run.status, run.error).toBe('succeeded');
  expect(definition(p, 'w').steps[0].steps[0].steps[0]).toMatchObject({
    with: { flag: 'has_more', tone: 'dry' },
    sets: { has_more: 'flag', tone: 'tone' },
  });
});

test('a library is found by its path, and missing guidance or an optional step is only reported', async () => {
  const steps = [use('scan', 'support::tools::scan', { required: false })];
  const p = withSource({
    ...single([{ id: 'a', techniques: ['nowhere'], steps }]),
    'support/tools/techniques/scan.md': 'Scan.',
  });
  expect((await importing(p)).json.workflows).toMatchObject([
    { status: 'imported', notes: [{ rule: 'absent-technique' }, { rule: 'no-effect' }] },
  ]);
  expect(definition(p, 'w').steps[0].steps[0].prompt_file).toBe('library/support/tools/techniques/scan.md');
});

test('an abort that ends the workflow is no success', async () => {
  const abort = { id: 'abort', label: 'Abort', effect: { transitionTo: '__terminal__' } };
  const { p, run } = await started(single([{ id: 'a', steps: [gate('ask', ['confirm', abort]), say('after')] }]));
  expect(await answer(p, run, 'abort')).toMatchObject({ status: 'stopped' });
});

test("a workflow inside another's folder is imported by itself, with its own techniques", async () => {
  const p = withSource({
    ...single([{ id: 'a' }]),
    'w/workflows/inner/workflow.yaml': { activities: [{ id: 'a', steps: [use('work')] }] },
    'w/workflows/inner/techniques/work.md': 'Inner work.',
  });
  expect((await importing(p)).json.workflows.map(({ name }) => name)).toEqual(['inner', 'w']);
  expect(p.read('workflows/inner/techniques/work.md')).toContain('Inner work.');
  expect(p.exists('workflows/w/workflows')).toBe(false);
});
