import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { importWorkflows } from '../../src/app/project/import-workflows.ts';
import { validate } from '../../src/app/project/validate.ts';
import { Project } from '../../src/host/project/project.ts';
import { LETTER, withSource } from './support.ts';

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

const replacement = fc
  .tuple(fc.constantFrom(...placesIn(LETTER).filter((place) => place.length > 1)), fc.constantFrom(...ODD))
  .map(([place, odd]) => {
    const source = structuredClone(LETTER);
    place.slice(0, -1).reduce((inner, key) => inner[key], source)[place.at(-1)] = odd;
    return { [place[0]]: stringify(source[place[0]]) };
  });

const splice = fc
  .tuple(
    fc.constantFrom(...Object.keys(LETTER)),
    fc.nat(),
    fc.nat(30),
    fc.constantFrom('', '\n', ': ', '- ', '"', '{', '*a', '\t', '](../x.md)'),
  )
  .map(([path, at, length, put]) => {
    const text = typeof LETTER[path] === 'string' ? LETTER[path] : stringify(LETTER[path]);
    return { [path]: text.slice(0, at % text.length) + put + text.slice((at % text.length) + length) };
  });

test('a mutated source gives a valid workflow, or an error at a line and no files', async () => {
  const p = withSource({});
  const project = new Project(p.root);
  const statuses = new Set();
  const holds = async (change) => {
    rmSync(project.workflowsDir, { recursive: true, force: true });
    p.write(
      Object.fromEntries(
        Object.entries({ ...LETTER, ...change }).map(([path, content]) => [`../theirs/${path}`, content]),
      ),
    );
    const [{ status, notes }] = (
      await importWorkflows(project, { source: p.path('../theirs'), names: [], force: false })
    ).workflows;
    statuses.add(status);
    expect(notes.filter(({ rule }) => rule === 'invalid-result')).toEqual([]);
    expect(p.exists('workflows/letter')).toBe(status === 'imported');
    if (status === 'imported')
      expect((await validate(project, p.root)).problems.filter(({ severity }) => severity === 'error')).toEqual([]);
    else
      expect(notes.some(({ kind, file, line }) => kind === 'error' && line > 0 && p.exists('../theirs', file))).toBe(
        true,
      );
  };
  await fc.assert(fc.asyncProperty(fc.oneof(replacement, replacement, splice), holds), { seed: 9, numRuns: 150 });
  expect(statuses).toEqual(new Set(['imported', 'failed']));
});
