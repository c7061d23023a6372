import { expect, test } from 'vitest';
import { inScope, matcher } from '../../../src/core/staging/copy-scope.ts';

test('a copy leaves context out unless it is named, and with only holds just those paths', () => {
  const paths = ['a.txt', 'soul.md', 'knowledge/k.md', 'docs/d.md', 'docs/AGENTS.md', 'rules.md', 'docs/.git/HEAD'];
  const held = (scope) => paths.filter(inScope({ only: [], include: [], context: ['./rules.md'], ...scope }));

  expect(held({})).toEqual(['a.txt', 'docs/d.md']);
  expect(held({ include: ['knowledge/', '**/AGENTS.md'] })).toEqual([
    'a.txt',
    'knowledge/k.md',
    'docs/d.md',
    'docs/AGENTS.md',
  ]);
  expect(held({ only: ['docs', 'soul.md'] })).toEqual(['soul.md', 'docs/d.md']);
  expect(paths.filter(matcher(['*.{md,txt}']))).toEqual(['a.txt', 'soul.md', 'rules.md']);
});

test.for([
  ['logs/[0-9]*.log', 'logs/2024.log', 'logs/old.log'],
  ['[!a-c].txt', 'd.txt', 'b.txt'],
  ['[z-a^].txt', '^.txt', 'm.txt'],
  ['pages/[id].js', 'pages/[id].js', 'pages/id.js'],
  ['{a.{html,md}, b}', 'a.md', 'a.txt'],
  ['{a, b}', 'b', 'a, b'],
  ['a{(', 'a{(', 'a'],
  ['caf\u00e9', 'cafe\u0301/menu', 'cafe'],
])('the pattern %s names %s, and not %s', ([pattern, named, other]) => {
  expect([named, other].filter(matcher([pattern]))).toEqual([named]);
});
