import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { toCel } from '../../../src/core/expression/cel.ts';
import { evaluateCondition, parseExpression } from '../../../src/core/expression/expression.ts';
import { SourceFolder } from '../../../src/features/import/workflow-server/source/folder.ts';
import { translateAll } from '../../../src/features/import/workflow-server/translate/translate-all.ts';
import { act, single, withSource } from './support.ts';

const ORDERS = { '>': (a, b) => a > b, '<': (a, b) => a < b, '>=': (a, b) => a >= b, '<=': (a, b) => a <= b };

/** The source's rules, stated apart from the translation. */
function expected(condition, bag) {
  const { type, conditions, operator, value } = condition;
  if (type === 'not') return !expected(condition.condition, bag);
  if (type !== 'simple') return conditions[type === 'and' ? 'every' : 'some']((part) => expected(part, bag));
  const found = condition.variable
    .split('.')
    .reduce((inner, key) => (inner && typeof inner === 'object' ? inner[key] : undefined), bag);
  const numeric = (given) =>
    typeof given === 'number' || (typeof given === 'string' && given.trim()) ? Number(given) : Number.NaN;
  if (operator in ORDERS) return ORDERS[operator](numeric(found), numeric(value));
  return {
    '==': found === value,
    '!=': found !== value,
    exists: found != null,
    notExists: found == null,
    truthy: Boolean(found),
  }[operator];
}

function asWhen({ type, condition, conditions, variable, operator, value }) {
  if (type === 'not') return `!(${asWhen(condition)})`;
  if (type !== 'simple') return `(${conditions.map(asWhen).join(type === 'and' ? ' && ' : ' || ')})`;
  return operator === 'truthy'
    ? variable
    : `${variable} ${operator} ${value === 'word' ? value : JSON.stringify(value)}`;
}

const scalar = fc.constantFrom(null, true, false, 0, 1, -2, 2.5, '', '1', 'word', 'it\'s \\ || "so" && ${{');
const conditions = (operators) =>
  fc.letrec((tie) => ({
    any: fc.oneof(
      { maxDepth: 3 },
      fc.record({
        type: fc.constant('simple'),
        variable: fc.constantFrom('flag', 'count', 'sure', 'loose', 'loose.a', 'loose.a.b', 'loose.length', 'in'),
        operator: fc.constantFrom('==', '!=', ...Object.keys(ORDERS), ...operators),
        value: scalar,
      }),
      fc.record({
        type: fc.constantFrom('and', 'or'),
        conditions: fc.array(tie('any'), { minLength: 2, maxLength: 3 }),
      }),
      fc.record({ type: fc.constant('not'), condition: tie('any') }),
    ),
  })).any;

const nested = (inner) => fc.oneof(scalar, fc.array(scalar, { maxLength: 2 }), inner);
const bag = fc.record(
  {
    flag: fc.boolean(),
    count: fc.constantFrom(0, 1, 2.5),
    sure: fc.constantFrom(-2, 1),
    in: scalar,
    loose: nested(fc.record({ a: nested(fc.record({ b: scalar })) })),
  },
  { requiredKeys: ['sure'] },
);
const variables = [
  { name: 'flag', type: 'boolean' },
  { name: 'count', type: 'number' },
  { name: 'sure', type: 'number', defaultValue: 1 },
];
const writer = act('write', ...['flag', 'count', 'sure', 'loose', 'in'].map((target) => ({ action: 'set', target })));

test.each([
  ['structured conditions', ['exists', 'notExists'], (condition) => ({ condition })],
  ['when strings', ['truthy'], (condition) => ({ when: asWhen(condition) })],
])('translated %s agree with the source, unset variables included', (_, operators, keys) => {
  const p = withSource({});
  const agrees = (condition, bags) => {
    const files = single(
      [{ id: 'a', steps: [writer, { ...act('x', { action: 'log', message: 'x' }), ...keys(condition) }] }],
      { variables },
    );
    p.write(files);
    const [translation] = translateAll(new SourceFolder(p.root), [], undefined);
    const { vars, steps } = parse(String(translation.files.get('workflow.yaml').data));
    const when = parseExpression(steps[0].steps[1].when, new Set());
    for (const given of bags) {
      const values = new Map([
        ['vars', new Map(Object.entries({ ...vars, ...given }).map(([name, value]) => [name, toCel(value)]))],
      ]);
      expect(evaluateCondition(when, { values, misses: [] }), when.source).toBe(expected(condition, given));
    }
  };
  fc.assert(fc.property(conditions(operators), fc.array(bag, { minLength: 8, maxLength: 8 }), agrees), {
    seed: 9,
    numRuns: 200,
  });
});
