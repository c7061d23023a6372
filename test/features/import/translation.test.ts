import { expect, test } from 'vitest';
import {
  act,
  answer,
  definition,
  gate,
  importing,
  is,
  LETTER,
  open,
  ran,
  say,
  scriptedAgent,
  single,
  soft,
  started,
  use,
  withSource,
} from './support.ts';

const promptOf = (p, run, id) => p.read(run.steps.findLast((step) => step.id === id).dir, 'prompt.txt');

test('a soft gate on an agent\'s work waits, "revise" goes back, and a mere choice keeps its timer', async () => {
  const values = {
    text: 'Dear all',
    readers: [{ name: 'Sales' }, { name: 'nobody' }],
    saved: 'rent.md',
    is_urgent: true,
  };
  let { p, run } = await started(LETTER, values, '-i', 'topic=rent');
  expect(open(run)).toMatchObject({
    step: 'draft-confirmed',
    deadline: null,
    reviews: [{ name: 'draft' }, { name: 'save' }],
  });
  expect(promptOf(p, run, 'save')).toMatch(/"content": "Dear all",\s+"filename": "rent.md"/);
  const prompt = promptOf(p, run, 'draft');
  for (const part of [
    '- topic: rent',
    '${{ braces }}',
    '$WORKFLOW_DIR/resources/tone.md',
    'Be polite.',
    'Write in English.',
  ])
    expect(prompt).toContain(part);
  expect(prompt).not.toContain('auto-resolve');

  run = await answer(p, run, 'revise', 'Shorter, please');
  expect(promptOf(p, run, 'draft')).toContain('Shorter, please');
  p.setClock(Date.now());
  run = await answer(p, run, 'confirmed');
  expect(open(run)).toMatchObject({ step: 'paper', default: 'plain' });
  run = await p.advanceClock(30_000).json('resume', run.id);
  expect(run).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }] });
  const { stdout } = await p.cli('logs', run.id);
  expect(stdout).toContain('rent.md to Sales on plain');
  expect(stdout).not.toContain('to nobody');
});

test('"cancel" with no effect stops the run, and a route to the end still has its outcomes judged', async () => {
  const { p, run } = await started(LETTER, {}, '-i', 'topic=rent');
  expect(await answer(p, run, 'cancel')).toMatchObject({ status: 'stopped' });
  const ended = await answer(p, await p.json('run', 'letter', '-i', 'topic=rent'), 'confirmed');
  expect(ended).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }] });
  expect(ran(ended)).not.toContain('post');
});

test('a decision comes before the transitions, and the first true transition before the default', async () => {
  const branches = [
    { id: 'bad', label: 'Bad', condition: is('level', 5, '>'), transitionTo: 'd' },
    { id: 'fine', label: 'Fine', isDefault: true },
  ];
  const transitions = [
    { to: 'b', isDefault: true },
    { to: 'c', condition: is('level', 1, '>') },
  ];
  const activities = [
    { id: 'a', decisions: [{ id: 'triage', branches }], transitions },
    { id: 'b' },
    { id: 'c' },
    { id: 'd' },
  ];
  const { p } = await started(single(activities, { variables: [{ name: 'level', type: 'number', defaultValue: 0 }] }));
  for (const [level, last] of [
    [0, 'b'],
    [2, 'c'],
    [9, 'd'],
  ]) {
    expect(ran(await p.json('run', 'w', '-i', `level=${level}`)).filter((id) => id.length === 1)).toEqual(['a', last]);
  }
});

test('a route onward waits for its activity, skips hold, and typed text reaches later turns', async () => {
  const effect = { transitionTo: 'c', skipActivities: ['c'] };
  const ask = gate('ask#{item.id}', [{ id: 'provide-name', label: 'Name it', effect }, 'skip']);
  const { p, run } = await started(
    single([
      { id: 'a', steps: [ask, use('work')], transitions: [{ to: 'b' }] },
      { id: 'b' },
      { id: 'c', transitions: [{ to: 'd' }] },
      { id: 'd' },
    ]),
  );
  const done = await answer(p, run, 'provide-name', 'Juniper');
  expect(ran(done).filter((id) => /^(.|work)$/.test(id))).toEqual(['a', 'work', 'd']);
  expect(promptOf(p, done, 'work')).toContain('ask, provide-name: Juniper');
});

test('loops go on at their limit, break early, and have an agent supply what nothing else does', async () => {
  const loop = (id, keys) => ({ kind: 'loop', id, steps: [use(`in-${id}`, 'work')], ...keys });
  const steps = [
    loop('while', { loopType: 'while', condition: is('done', true, '!='), maxIterations: 2 }),
    loop('do', { loopType: 'doWhile', continueWhile: is('done', false), maxIterations: 3 }),
    loop('each', { loopType: 'forEach', over: 'names', variable: 'name', breakCondition: is('name', 'a') }),
  ];
  const { run } = await started(single([{ id: 'a', steps }]), { names: ['a', 'b'] });
  expect(run.status).toBe('succeeded');
  expect(ran(run).filter((id) => id.startsWith('in-'))).toEqual([
    'in-while',
    'in-while',
    'in-do',
    'in-do',
    'in-do',
    'in-each',
  ]);
});

test.each([
  ['variables settle', 'done == true', {}, /It must be done/],
  ['an agent makes', 'the branch is right', { passed: false }, /self.json.passed/],
])('a check that %s fails the run', async (_, target, values, error) => {
  const { run } = await started(
    single([
      { id: 'a', steps: [use('work'), act('check', { action: 'validate', target, message: 'It must be done' })] },
    ]),
    values,
  );
  expect(run).toMatchObject({ status: 'failed', error: expect.stringMatching(error) });
});

test('a borrowed activity keeps its own techniques, and a trigger runs a child with what it passes', async () => {
  const steps = [act('pick', { action: 'set', target: 'topic', value: 'tax' })];
  const borrower = single(
    [{ id: 'a', steps, triggers: [{ workflow: 'letter', passContext: ['topic'] }], transitions: [{ to: 'write' }] }],
    {
      initialActivity: 'a',
      activities: ['letter/01-write.yaml', 'letter/02-post.yaml'],
    },
  );
  const p = withSource({ ...LETTER, ...borrower }, scriptedAgent());
  expect((await importing(p, 'w')).json.workflows).toMatchObject([
    { name: 'w', status: 'imported' },
    { name: 'letter', status: 'imported' },
  ]);
  expect(definition(p, 'w').steps[1].steps[0].prompt_file).toBe('library/letter/techniques/write/draft.md');
  expect(await p.json('run', 'w')).toMatchObject({ status: 'waiting' });
  const [{ id }] = await p.json('runs', 'letter');
  expect(promptOf(p, await p.json('show', id), 'draft')).toContain('- topic: tax');
});

test('exits, a graph and routines, which later versions use, are translated too', async () => {
  const again = gate('pick', [{ id: 'leave', label: 'Leave', effect: { exit: 'left' } }, 'stay'], soft('stay'));
  const call = { kind: 'routine', id: 'call', routine: 'twice', with: { how: 'work' }, outputs: { done: 'is_done' } };
  const exits = [
    { id: 'finished', when: 'is_done' },
    { id: 'left', immediate: true },
    { id: 'other', isDefault: true },
  ];
  const graph = { a: { finished: 'b', left: '__terminal__', other: '__terminal__' } };
  const source = {
    ...single([{ id: 'a', steps: [call, again, say('after')], exits }, { id: 'b' }], { graph }),
    'w/routines/twice.yaml': {
      id: 'twice',
      inputs: [{ id: 'how', kind: 'technique' }],
      steps: [use('one', 'how'), use('two', 'how')],
    },
  };
  const { p, run } = await started(source, { done: true });
  expect(ran(await answer(p, run, 'stay'))).toEqual(expect.arrayContaining(['one', 'two', 'after', 'b']));
  expect(ran(await answer(p, await p.json('run', 'w', '--no-wait'), 'leave'))).not.toContain('after');
});

test("a trigger that passes a loop's item runs its child once for each", async () => {
  const steps = [{ kind: 'loop', id: 'each', loopType: 'forEach', over: 'parts', variable: 'part', steps: [] }];
  const variables = [{ name: 'parts', type: 'array', defaultValue: [{ n: 1 }, { n: 2 }] }];
  const parent = single([{ id: 'a', steps, triggers: [{ workflow: 'child', passContext: ['part'] }] }], { variables });
  const child = { 'child/workflow.yaml': { activities: [{ id: 'only', steps: [use('work', 'w::work')] }] } };
  const { p, run } = await started({ ...parent, ...child });
  expect(run.status, run.error).toBe('succeeded');
  const children = await p.json('runs', 'child');
  expect(children).toHaveLength(2);
  expect(promptOf(p, await p.json('show', children[0].id), 'work')).toContain('- part: {"n":2}');
});

test('the branches of a fan all run, and the join gets what each wrote', async () => {
  const exits = [{ id: 'done' }];
  const mark = (value) => [act('mark', { action: 'set', target: 'seen', value })];
  const activities = [
    { id: 'a', exits },
    { id: 'once', steps: mark('all'), exits },
    { id: 'per-part', steps: mark('{part}!'), exits },
    { id: 'join', steps: [say('tell', '{once_outputs.0.result.seen} {per_part_outputs}')] },
  ];
  const fan = ['once', { activity: 'per-part', over: 'parts', variable: 'part' }];
  const graph = { a: { done: fan }, once: { done: 'join' }, 'per-part': { done: 'join' } };
  const { p, run } = await started(
    single(activities, { graph, variables: [{ name: 'parts', type: 'array', defaultValue: ['x', 'y'] }] }),
  );
  expect(run.status, run.error).toBe('succeeded');
  expect((await p.cli('logs', run.id)).stdout).toContain(
    'all [{"id":"x","result":{"seen":"x!"}},{"id":"y","result":{"seen":"y!"}}]',
  );
});
