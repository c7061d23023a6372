import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';

const DATA = { n: 2, list: [1, 2, 3], word: 'hello', constructor: 'kept' };

const MEANINGS = [
  ['steps.fetch-data.json.n + 1', 3],
  ['steps.fetch-data.json.n-1', 1],
  ['steps.?fetch-data.hasValue()', true],
  ['steps.fetch-data.metrics.row-count-1', 2],
  ['inputs.max-age-1', 6],
  ['vars.n-1', 1],
  ['vars.n / 4', 0.5],
  ['vars.n % 2 == 0 && vars.n in [1, 2] && size(steps.fetch-data.json.list) > vars.n', true],
  ['steps.fetch-data.json.list[vars.n]', 3],
  ['steps.fetch-data.json.word.substring(0, vars.n)', 'he'],
  ['steps.fetch-data.json.constructor', 'kept'],
  ["{'a': 1, 'b': 'x'}", { a: 1, b: 'x' }],
  ["[vars.n > 1 ? 'many' : null, vars.n > 2 ? 1 : 2.5]", ['many', 2.5]],
  ["[1, 2].map(item, item > 1 ? 'big' : item)", [1, 'big']],
  ["'steps.not-a-step'", 'steps.not-a-step'],
  [`'${'a'.repeat(200)}!'.matches('^(a+)+$')`, false],
  ["string(timestamp('2030-01-07T09:00:00Z') + duration('90m'))", '2030-01-07T10:30:00.000Z'],
  ['has(steps.fetch-data.json.absent)', false],
  ['fromJSON(toJSON(steps.fetch-data.json))', DATA],
  ['${{ vars.n == 2 }}', true],
];

test('hyphens, JSON numbers, mixed types and a pattern that backtracks all evaluate', async () => {
  const p = workflow({
    inputs: { 'max-age': { default: 7 } },
    vars: { n: 2 },
    steps: [
      {
        id: 'fetch-data',
        run: `echo '${JSON.stringify(DATA)}'`,
        metrics: { 'row-count': { value: 'size(self.json.list)' } },
      },
    ],
    outputs: Object.fromEntries(MEANINGS.map(([source], index) => [`e${index}`, source])),
  });

  const { error, outputs } = await p.json('run', 'main');

  expect(error).toBeNull();
  expect(MEANINGS.map(([source], index) => [source, outputs[`e${index}`]])).toEqual(MEANINGS);
});

test('a condition with no value fails its step and says why, and is never just false', async () => {
  const causes = {
    'steps.plain.json.n > 0': 'the text of the step "plain" is not JSON',
    "steps.plain.files['a.json'] == 1": 'wrote no file "a.json"',
    'steps.plain.text': 'must be true or false, but is text',
    "steps.plain.text.matches('(')": 'missing closing )',
    '1.0 / 0.0': 'division by zero',
  };
  const guarded = Object.keys(causes).map((when) => ({ when, run: 'true', on_error: 'continue' }));

  const { steps } = await workflow({ steps: [{ id: 'plain', run: 'echo words' }, ...guarded] }).json('run', 'main');

  expect(steps.slice(1).map(({ status, error }) => [status, error])).toEqual(
    Object.values(causes).map((cause) => ['failed', expect.stringContaining(cause)]),
  );
});
