import { expect, test } from 'vitest';
import { act, answer, gate, open, ran, say, single, started, use } from './support.ts';

const call = (id, routine, keys = {}) => ({ kind: 'routine', id, routine, ...keys });
const set = (target, value) => act(`set-${target}`, { action: 'set', target, value });
const declare = (...names) => names.map((id) => ({ id }));
const logsOf = async (p, run) => (await p.cli('logs', run.id)).stdout;

test("a routine's names stand for what they are bound to, and touch no other variable", async () => {
  const routines = {
    'w/routines/outer.yaml': {
      inputs: declare('wanted', 'place'),
      outputs: [{ id: 'done', type: 'boolean' }],
      steps: [call('inner', 'inner', { with: { mode: '{wanted}', place: 'place' }, outputs: { done: 'done' } })],
    },
    'w/routines/inner.yaml': {
      inputs: declare('mode', 'place'),
      outputs: [...declare('done'), { id: 'spare', optional: true }],
      steps: [
        { ...say('matches', 'Went {mode} to {place}'), when: 'speed == mode' },
        { ...say('quoted'), when: "speed == 'mode'" },
        use('visit'),
        set('spare', 'theirs'),
      ],
    },
    'w/techniques/visit.md': 'Visit {place}.\n\n## Outputs\n\n### done\n',
  };
  const steps = [
    ...Object.entries({ speed: 'fast', mode: 'ours', place: 'home', spare: 'ours', away: 'town' }).map((pair) =>
      set(...pair),
    ),
    call('go', 'outer', { with: { wanted: 'fast', place: '{away}' }, outputs: { done: 'arrived' } }),
    say('tell', 'Then {mode} {place} {spare} {arrived}'),
  ];

  const { p, run } = await started({ ...single([{ id: 'a', steps }]), ...routines }, { done: true });

  expect(await logsOf(p, run)).toMatch(/Went fast to town[\s\S]*Then ours home ours true/);
  expect(ran(run)).not.toContain('quoted');
  const prompt = p.read(run.steps.find(({ id }) => id === 'visit').dir, 'prompt.txt');
  expect(prompt).toMatch(/"place": "town"[\s\S]*"done":\{"type":"boolean"/);
});

test('each use of a routine has its own internals, and its own gate to give consent', async () => {
  const closer = { id: 'look-closer', label: 'Look closer', effect: { setVariable: { is_wanted: true } } };
  const routine = {
    internals: declare('is_wanted'),
    steps: [use('work'), gate('work-approved', ['approve', closer]), { ...say('details'), when: 'is_wanted' }],
  };
  const activity = (id) => ({
    id,
    steps: [call('settle', 'settle')],
    outcome: [`The user approved the work of ${id}`],
  });
  const source = single([{ ...activity('a'), transitions: [{ to: 'b' }] }, activity('b')]);
  const { p, run } = await started({ ...source, 'w/routines/settle.yaml': routine });

  const second = await answer(p, run, 'look-closer');
  expect(open(second).reviews).toHaveLength(1);
  const done = await answer(p, second, 'approve');

  expect(ran(done).filter((id) => id === 'details')).toHaveLength(1);
  expect(done).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }, { met: true }] });
});

test('an activity that is a branch of two fans, and is entered alone too, leads on only to its own neighbours', async () => {
  const activity = (id) => ({ id, steps: [say(`say-${id}`, `Did ${id}.`)], exits: [{ id: 'done' }] });
  const round = (number) => ({ id: `round-${number}`, when: `round == ${number}` });
  const count = [
    { ...set('round', 3), when: 'round == 2' },
    { ...set('round', 2), when: 'round == 1' },
    { ...set('round', 1), when: 'round == 0' },
  ];
  const hub = { id: 'hub', steps: count, exits: [round(1), round(2), { id: 'last', isDefault: true }] };
  const back = { done: 'hub' };
  const graph = {
    start: { done: 'x' },
    hub: { 'round-1': ['x', 'y'], 'round-2': ['z', 'x'], last: '__terminal__' },
    ...{ x: back, y: back, z: back },
  };
  const variables = [{ name: 'round', type: 'number', defaultValue: 0 }];

  const { p, run } = await started(single([...['start', 'x', 'y', 'z'].map(activity), hub], { graph, variables }));

  expect(run.status, run.error).toBe('succeeded');
  expect((await logsOf(p, run)).match(/(?<=Did )\w+/g)).toEqual(['start', 'x', 'x', 'y', 'z', 'x']);
});
