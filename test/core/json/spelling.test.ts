import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toCel } from '../../../src/core/expression/cel.ts';
import { parseExpression } from '../../../src/core/expression/expression.ts';
import { render } from '../../../src/core/expression/template.ts';
import { Spelled } from '../../../src/core/json/json.ts';
import { spelledJson } from '../../../src/core/json/spelling.ts';
import { YamlFile } from '../../../src/core/yaml/yaml-file.ts';
import { runInProcess } from '../../support/in-process.ts';
import { project } from '../../support/project.ts';

const VARS = `{ v: 1.10, half: 0.50, one: 1.0, mode: 0700, on: True, sha: 6063e25, rate: 1e-3, part: .5,
  list: [3.9, 3.10, 0x1F], map: { 3.10: new, 3.1: old, n: 2.0 } }`;

test.for([
  ['vars.v', '1.10'],
  ["'v' + string(vars.v)", 'v1.10'],
  ['vars.list[vars.one]', '3.10'],
  ['vars.on ? vars.mode : 0', '0700'],
  ['vars.?v.orValue(0)', '1.10'],
  ['vars.?none.orValue(vars.v)', '1.10'],
  ['vars.list.filter(n, n < 3.5)', '[3.10]'],
  ["vars.list.map(n, {'n': n})[1].n", '3.10'],
  ['[vars.v] + vars.list + [1.5]', '[1.10,3.9,3.10,"0x1F",1.5]'],
  ['[vars.v].filter(n, true) + vars.list', '[1.10,3.9,3.10,"0x1F"]'],
  ['toJSON([vars.sha, vars.rate, vars.part, vars.on])', '["6063e25",1e-3,0.5,true]'],
  ["vars.map[string(vars.list[1])] + vars.map['3.1']", 'newold'],
  ['vars.half + vars.one', '1.5'],
  ['-vars.half * 4', '-2'],
  ['int(vars.mode) + vars.list[2]', '731'],
  ['vars.one == 1 && vars.v == 1.1 && vars.rate < 1 && vars.on && !!vars.on', 'true'],
  ['3.1 in vars.list && vars.list == [3.9, 3.1, 31.0] && has(vars.map.n)', 'true'],
  ['[vars.on].all(flag, flag) && type(vars.v) == double', 'true'],
  ['cel.bind(x, vars.v, x > 1 ? x : 0)', '1.10'],
])('%s gives %s', ([source, expected]) => {
  const file = new YamlFile('', VARS);
  const context = { values: new Map([['vars', toCel(file.withSpelling([], file.data))]]), misses: [] };
  const expression = parseExpression(source, new Set());

  // Twice, since the library evaluates a node another way after its first time.
  expect([render(expression, context), render(expression, context)]).toEqual([expected, expected]);
});

test('JSON with spelled numbers is laid out as any other', () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.constantFrom('', '  '), (value, indent) => {
      const around = (n) => ({ value, list: [value, { n }] });
      expect(spelledJson(around(new Spelled(7, '7')), indent)).toBe(JSON.stringify(around(7), null, indent));
    }),
    { seed: 1 },
  );
});

test('scalars reach scripts as they were typed, through a child and after a wait', async () => {
  const typed = '6063e25 3.0 1.10 0700 0x1F 12345678901234567890 1e999 +44 0o17 -0.0 TRUE'.split(' ');
  const p = project({
    '.env': 'KEY=a-secret-value',
    'workflows/main/workflow.yaml': `
x-all: &all [${typed.join(', ')}]
inputs: { python: { default: 3.10 } }
vars: { nested: { all: *all }, masked: a-secret-value }
steps:
  - { run: "true", secrets: [KEY] }
  - set: { node: 20.10 }
  - { id: file, run: 'echo "go: 1.20" > "$STEP_OUTPUT_DIR/v.yaml"' }
  - { id: child, workflow: child, inputs: { text: 2.50, plain: 2.5, number: 1.0 } }
  - for_each: *all
    steps:
      - { checkpoint: Go?, when: index == 1 }
      - run: echo "$ITEM $SAME" >> "$WORKFLOW_DIR/seen"
        env: { ITEM: "\${{ item }}", SAME: "\${{ vars.nested.all[index] }}" }
  - run: cat >> "$WORKFLOW_DIR/seen"
    stdin: [1.0, "\${{ steps.file.files['v.yaml'].go }}", "\${{ inputs.python }}", "\${{ vars.node }}", "\${{ steps.child.json }}"]
`,
    'workflows/child/workflow.yaml': `
inputs: { text: { type: string }, plain: { type: string }, number: { type: number } }
steps: [{ run: "true" }]
outputs: { given: inputs, twice: inputs.number * 2 }
`,
  });
  const run = await runInProcess(p);

  expect((await run.open())[0].item).toBe('3.0');
  expect((await run.answer('approve')).status).toBe('succeeded');

  expect(p.read('workflows/main/seen').split('\n')).toEqual([
    ...typed.map((text) => `${text} ${text}`),
    '[1.0,1.20,3.10,20.10,{"given":{"text":"2.50","plain":"2.5","number":1.0},"twice":2}]',
  ]);
});
