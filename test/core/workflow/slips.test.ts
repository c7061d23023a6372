import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { placed, problemsIn } from './support.ts';

const SETTINGS = { 'countersign.yaml': 'agents: { default: { command: cat } }' };
const step = (...keys: string[]) => `steps:\n  - ${keys.join('\n    ')}\n`;

test.for([
  ['no-break spaces as indentation', 'steps:\n\u00a0\u00a0- run: a\n', '2:1 syntax', 'U+00A0'],
  ['a no-break space after a key', step('id: a', 'run:\u00a0a'), '3:9 syntax', 'U+00A0'],
  ['a zero-width space', step('\u200brun: a'), '2:5 syntax', 'U+200B'],
  ['an en dash', 'steps:\n  – run: a\n', '2:3 syntax', 'not a hyphen'],
  ['a Markdown fence', '```yaml\nsteps: []\n```\n', '1:1 syntax', 'Markdown fence'],
  ['conflict markers', 'steps:\n<<<<<<< HEAD\n  - run: a\n', '2:1 syntax', 'Finish the merge'],
  ['a bare cron line that starts with *', `schedule: */5 * * * *\n${step('run: a')}`, '1:15 syntax', 'first character'],
  ['${{ }} inside braces', step('run: a', 'env: { A: ${{ run.id }} }'), '3:16 syntax', 'Inside { }'],
  ['a command that starts with a bracket', step('run: [ -f a ] && b'), '2:19 syntax', 'run: |'],
  ['a backslash in double quotes', step('run: "grep \\d"'), '2:16 syntax', 'single quotes'],
  ['a comma inside braces', step('{ run: echo a, b c }'), '2:20 unknown-key', 'a comma ends a value'],
  ['one review with no list', step('checkpoint: Go?', 'reviews: step-1'), '3:14 wrong-type', 'Put it in [ ]'],
  [
    'two kinds of review in one',
    step('checkpoint: Go?', 'reviews: [{ file: a, git: b }]'),
    '3:26 conflicting-keys',
    'cannot go',
  ],
  ['an input given as its default', `inputs: { a: b }\n${step('run: a')}`, '1:14 wrong-type', 'default: news'],
  ['a misspelt key of an input', `inputs: { a: { tpye: string } }\n${step('run: a')}`, '1:16 unknown-key', '"type"'],
  ['curly quotes in a condition', step('run: a', 'when: run.id == ‘a’'), '3:11 expression', 'curly quotes'],

  ['"on"', `on: push\n${step('run: a')}`, '1:5 wrong-type', 'schedule:'],
  ['"uses"', step('name: Fetch', 'uses: actions/checkout@v4'), '3:5 unknown-key', 'no actions'],
  ['"needs"', step('run: a', 'needs: b'), '3:5 unknown-key', 'run in order'],
  ['always()', step('run: a', 'when: ${{ always() }}'), '3:11 expression', '"finally"'],
  ['steps.ID.outputs', step('id: a', 'set: { b: steps.a.outputs.b }'), '3:15 unknown-name', 'print JSON'],
  ['a secret in a command', step('run: a ${{ secrets.KEY }}'), '2:10 template-in-run', 'secrets: [KEY]'],

  ['a prompt cut at "#"', step('prompt: Fix issue #12 today'), '2:13 misread', 'starts a comment'],
  ['a command cut inside its quotes', step('run: echo "a # b"'), '2:10 misread', 'starts a comment'],
  ['curly quotes in a command', step('run: rm “a b”'), '2:10 misread', 'as a letter'],
  ['curly quotes around a value', step('run: a', 'env: { A: “b” }'), '3:15 misread', 'part of the value'],
  ['braces with no "$"', step('prompt: Read {{ inputs.topic }}'), '2:13 misread', '${{ inputs.topic }}'],
])('%s is explained', async ([, yaml, where, wayOut]) => {
  const problems = await problemsIn(workflow(yaml, SETTINGS));

  expect(problems.map(placed)).toEqual([where]);
  expect(problems[0].message).toContain(wayOut);
  expect(problems[0].severity).toBe(where.endsWith('misread') ? 'warning' : 'error');
});

test('the same characters are no problem where they are meant', async () => {
  const yaml = `description: “Quoted”
inputs:
  price: { type: number, default: 2.50 }
steps:
  - prompt: |
      – Fix issue #12,
      \u00a0\u00a0and say “done”.
  - run: echo "“a”" it\\'s # don't “worry”
    env: { MODE: 0700 }
  - checkpoint: It's ready. Go? # asked daily
`;

  expect(await problemsIn(workflow(yaml, SETTINGS))).toEqual([]);
});

test('a scalar takes the type that its key wants, also through a merge', async () => {
  const p = workflow(`x-shared: &shared
  env: { VERSION: 1.10, MODE: 0700, ANSWER: no }
steps:
  - <<: *shared
    run: echo $VERSION $MODE $ANSWER >> "$STATE_DIR/marks"; false
    retry: "2"
    sandbox: no
`);

  expect((await p.json('run', 'main')).steps).toMatchObject([{ attempts: 2, sandbox: 'none' }]);
  expect(p.marks()).toEqual(['1.10 0700 no', '1.10 0700 no']);
});
