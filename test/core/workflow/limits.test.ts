import { expect, test } from 'vitest';
import { LIMITS } from '../../../src/core/limits.ts';
import { workflow } from '../../support/project.ts';
import { problemsIn } from './support.ts';

const steps = (count) => `steps:\n${'- run: a\n'.repeat(count)}`;
const groups = (depth) => `steps: ${'[{ steps: '.repeat(depth)}[{ run: a }]${' }]'.repeat(depth)}`;
const aliases = (count) => `vars: { a: &a 1, b: [${'*a,'.repeat(count)}] }\n${steps(1)}`;
const nested = (depth) => `vars: { a: ${'['.repeat(depth)}${']'.repeat(depth)} }\n${steps(1)}`;
const laughs = Array.from({ length: 40 }, (_, n) => `  l${n + 1}: &l${n + 1} [${`*l${n},`.repeat(10)}]\n`).join('');

// Several of these would take hours, or all memory, if the limit were checked after the work.
test.for([
  ['file size', () => `${steps(1)}#${'x'.repeat(LIMITS.definitionBytes)}`, 'the limit is 2 MB'],
  ['nesting', () => nested(500_000), 'nested more than 100 deep'],
  ['nesting in block style', () => `vars:\n  a:\n    ${'- '.repeat(500_000)}x`, 'nested more than 100 deep'],
  ['aliases', () => aliases(LIMITS.yamlAliases + 1), '2000 aliases'],
  ['values, by aliases of aliases', () => `vars:\n  l0: &l0 lol\n${laughs}${steps(1)}`, '500,000 values'],
  ['steps', () => steps(LIMITS.steps + 1), 'more than 10,000 steps'],
  ['groups', () => groups(LIMITS.groupDepth + 1), 'nested more than 20 deep'],
  ['a command', () => `steps: [{ run: ${'x'.repeat(LIMITS.commandBytes + 1)} }]`, 'past its limit'],
  ['an expression', () => `steps: [{ run: a, when: ${'a'.repeat(LIMITS.expressionBytes + 1)} }]`, 'longer than 16 KB'],
  [
    'brackets in an expression',
    () => `steps: [{ run: a, when: ${'('.repeat(8000)}1${')'.repeat(8000)} }]`,
    'not valid',
  ],
  ['parallel branches', () => `steps: [{ parallel: ${LIMITS.parallel + 1}, steps: [{ run: a }] }]`, 'limit of 256'],
])('past the limit on %s, a definition is refused with one error', async ([, yaml, words]) => {
  const problems = await problemsIn(workflow(yaml()));

  expect(problems).toEqual([expect.objectContaining({ severity: 'error', message: expect.stringContaining(words) })]);
});

test('a definition at the limits is accepted', async () => {
  for (const yaml of [steps(LIMITS.steps), groups(LIMITS.groupDepth), aliases(LIMITS.yamlAliases), nested(90)])
    expect(await problemsIn(workflow(yaml))).toEqual([]);
});
