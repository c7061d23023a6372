import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { act, gate, importing, is, LETTER, say, single, use, withSource } from './support.ts';

const exits = [
  { id: 'done', isDefault: true },
  { id: 'left', immediate: true },
];

/** What later versions of the format added: a graph, a fan and a routine. */
const LATER = {
  'w/workflow.yaml': {
    variables: [{ name: 'parts', type: 'array', defaultValue: ['x'] }],
    graph: {
      a: { done: ['b', { activity: 'c', over: 'parts', variable: 'part', maxInstances: 2 }], left: 'b' },
      b: { done: '__terminal__' },
    },
    activities: [
      {
        id: 'a',
        exits,
        steps: [
          {
            kind: 'routine',
            id: 'call',
            routine: 'twice',
            with: { how: 'work', mode: 'fast' },
            outputs: { done: 'is_done' },
          },
          gate('ask', ['stay', { id: 'leave', effect: { exit: 'left', recordReply: 'why' } }]),
        ],
      },
      { id: 'b', exits: [{ id: 'done' }], steps: [act('check', { action: 'validate', target: 'is_done' })] },
      { id: 'c', steps: [say('tell', '{part}')] },
    ],
  },
  'w/routines/twice.yaml': {
    inputs: [
      { id: 'how', kind: 'technique' },
      { id: 'mode', default: 'slow' },
    ],
    outputs: [{ id: 'done', type: 'boolean', optional: true }],
    internals: [{ id: 'again' }],
    steps: [
      {
        kind: 'loop',
        id: 'each',
        loopType: 'doWhile',
        continueWhile: is('again', true),
        steps: [use('one', 'how', { when: 'speed == mode' })],
      },
    ],
  },
  'w/techniques/work.md': 'Work {mode}.\n\n## Outputs\n\n### done\n',
};

const SEEDS = [LETTER, LATER];

const ODD = [
  undefined,
  null,
  '',
  ' ',
  0,
  -1,
  true,
  [],
  {},
  [null],
  [[]],
  'write',
  'draft',
  'end',
  '__proto__',
  'constructor',
  '../..',
  'a::b',
  'a b',
  '1a',
  'a\0b',
  '${{ x',
  '{topic}',
  '{',
  "'",
  'x == ',
  'é\n#',
  'x'.repeat(300),
  { ref: 'manners' },
];

function placesIn(value, place = []) {
  return [
    place,
    ...(value && typeof value === 'object'
      ? Object.keys(value).flatMap((key) => placesIn(value[key], [...place, key]))
      : []),
  ];
}

const replacement = (seed) =>
  fc
    .tuple(fc.constantFrom(...placesIn(seed).filter((place) => place.length > 1)), fc.constantFrom(...ODD))
    .map(([place, odd]) => {
      const source = structuredClone(seed);
      place.slice(0, -1).reduce((inner, key) => inner[key], source)[place.at(-1)] = odd;
      return source;
    });

const splice = (seed) =>
  fc
    .tuple(
      fc.constantFrom(...Object.keys(seed)),
      fc.nat(),
      fc.nat(30),
      fc.constantFrom('', '\n', ': ', '- ', '"', '{', '*a', '\t', '](../x.md)'),
    )
    .map(([path, at, length, put]) => {
      const text = typeof seed[path] === 'string' ? seed[path] : stringify(seed[path]);
      return { ...seed, [path]: text.slice(0, at % text.length) + put + text.slice((at % text.length) + length) };
    });

/** Imports each source as a workflow of its own, in one process. Its heap is capped here, and its time by the test's. */
async function importAll(sources: object[]) {
  const files = sources.flatMap((source, index) =>
    Object.entries(source).map(([path, content]) => [path.replace(/^\w+/, `w${1000 + index}`), content]),
  );
  const p = withSource(Object.fromEntries(files));
  p.env.NODE_OPTIONS = '--max-old-space-size=256';
  return { p, workflows: (await importing(p)).json.workflows };
}

test('a mutated source gives a valid workflow, or an error at a line and no files', async () => {
  const mutant = fc.oneof(...SEEDS.flatMap((seed) => [replacement(seed), replacement(seed), splice(seed)]));

  const { p, workflows } = await importAll([
    ...SEEDS,
    ...fc.sample(mutant, { seed: 9, numRuns: Number(process.env.FUZZ_RUNS ?? 125) }),
  ]);

  for (const { name, status, notes } of workflows) {
    const errors = notes.filter(({ kind }) => kind === 'error');
    const isPlaced = ({ rule, file, line }) => rule !== 'invalid-result' && line > 0 && p.exists('../theirs', file);
    expect(errors.filter((error) => !isPlaced(error))).toEqual([]);
    expect([p.exists('workflows', name), errors.length === 0]).toEqual(Array(2).fill(status === 'imported'));
  }
  expect(workflows.slice(0, SEEDS.length).map(({ status }) => status)).toEqual(['imported', 'imported']);
  expect(new Set(workflows.map(({ status }) => status))).toEqual(new Set(['imported', 'failed']));
  expect((await p.json('validate')).filter(({ severity }) => severity === 'error')).toEqual([]);
});

test('a small source that stands for a huge one is refused, and a long technique is read in one pass', async () => {
  const call = (id, level) => ({ kind: 'routine', id, routine: `r${level}` });
  const doubling = Array.from({ length: 40 }, (_, level) => [
    `w/routines/r${level}.yaml`,
    { steps: level ? [call('a', level - 1), call('b', level - 1)] : [say('leaf')] },
  ]);
  const links = '[a](https)\n[b](work.md)\n'.repeat(40_000);

  const { workflows } = await importAll([
    { ...single([{ id: 'a', steps: [call('all', 39)] }]), ...Object.fromEntries(doubling) },
    { ...single([{ id: 'a', steps: [use('work')] }]), 'w/techniques/work.md': links },
  ]);

  expect(workflows).toMatchObject([
    { status: 'failed', notes: [{ message: 'The workflow has more than 10,000 steps.' }] },
    { status: 'imported' },
  ]);
});
