import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { runOnce } from './support.ts';

test('expressions see inputs, the run, and the text, json, folder and files of a step', async () => {
  const { run, step } = await runOnce(
    {
      inputs: { 'max-age': { type: 'number' }, tags: { default: ['a'] } },
      steps: [
        {
          id: 'fetch-data',
          run: `cd "$STEP_OUTPUT_DIR"; mkdir sub; echo 'a: 1' > c.yaml; printf '1\\n2\\n' | tee l.jsonl > sub/t.txt
            echo noise >&2; echo '{"n": 1}'`,
        },
        { id: 'piped', run: 'cat', stdin: { list: '${{ inputs.tags }}', dir: '${{ steps.later.status }}' } },
        { id: 'later', run: 'true' },
      ],
      outputs: {
        sum: 'steps.fetch-data.json.n + inputs.max-age + 1',
        text: 'steps.fetch-data.text',
        trimmed: "steps['fetch-data'].text.trim()",
        dir: 'steps.fetch-data.dir',
        files: 'steps.fetch-data.files',
        has: "['c.yaml' in steps.fetch-data.files, 'x' in steps.fetch-data.files, has(steps.later.json)]",
        names: 'steps.fetch-data.files.filter(name, name.endsWith(".txt"))',
        piped: 'steps.piped.json',
        run: '[run.id, run.workflow]',
      },
    },
    {},
    '-i',
    'max-age=2',
  );

  expect(run.error).toBeNull();
  expect(run.outputs).toEqual({
    sum: 4,
    text: '{"n": 1}\n',
    trimmed: '{"n": 1}',
    dir: step('fetch-data').dir,
    files: { 'c.yaml': { a: 1 }, 'l.jsonl': [1, 2], 'sub/t.txt': '1\n2\n' },
    has: [true, false, false],
    names: ['sub/t.txt'],
    piped: { list: ['a'], dir: 'pending' },
    run: [run.id, 'main'],
  });
});

test("a step gets the allow-list, its own variables and the engine's, and only the secrets that it names", async () => {
  const p = workflow(
    {
      steps: [
        { run: 'echo shared > "$RUN_WORKSPACE/note"; echo "${#KEY}" > "$STATE_DIR/marks"', secrets: { KEY: 'TOKEN' } },
        {
          run: 'env > "$STATE_DIR/env"; cat "$RUN_WORKSPACE/note" here >> "$STATE_DIR/marks"',
          workdir: 'sub',
          env: { N: 1.5 },
        },
      ],
    },
    { '.env': 'TOKEN=twelve-chars', 'workflows/main/sub/here': 'in sub\n' },
  );
  Object.assign(p.env, { UNRELATED: 'x', https_proxy: 'http://127.0.0.1:1', LC_ALL: 'C' });

  const run = await p.json('run', 'main');

  const env = Object.fromEntries(p.marks('env').map((line) => line.split(/=(.*)/)));
  expect(p.marks()).toEqual(['12', 'shared', 'in sub']);
  expect(env).toMatchObject({
    HOME: p.env.HOME,
    LC_ALL: 'C',
    https_proxy: p.env.https_proxy,
    N: '1.5',
    STEP_OUTPUT_DIR: run.steps[1].dir,
    WORKFLOW_DIR: p.path('workflows/main'),
    COUNTERSIGN_RUN: run.id,
  });
  for (const name of ['UNRELATED', 'TOKEN', 'KEY']) expect(env).not.toHaveProperty(name);
});

test("a step's code is its command and its scripts; its inputs are the other files and the steps that it reads", async () => {
  const names = [
    'a.sh',
    'lib/b.txt',
    'sub/c.sh',
    'named.csv',
    'flag.csv',
    'sub/near.csv',
    'data/1.csv',
    'out.log',
    'tee.log',
  ];
  const p = workflow(
    {
      steps: [
        { id: 'first', run: 'cat named.csv' },
        { set: { text: 'steps.first.text' } },
        {
          id: 'second',
          run: 'sh a.sh --in=flag.csv < "$WORKFLOW_DIR/named.csv" | tee -a tee.log > out.log; (cd sub && sh c.sh near.csv)',
          code: ['lib'],
          reads: ['data/*.csv', 'absent.csv'],
          env: { FIRST: '${{ vars.text }}' },
        },
      ],
    },
    Object.fromEntries(names.map((name) => [`workflows/main/${name}`, '# one\n'])),
  );
  const after = async (name: string) => {
    p.write({ [`workflows/main/${name}`]: '# two\n' });
    return (await p.json('run', 'main')).steps.at(-1).history[0];
  };

  const base = await after('data/1.csv');
  const newData = await after('named.csv');
  const edits = [await after('lib/b.txt'), await after('sub/c.sh')];

  const changed = newData.inputs.filter(({ hash }, index) => hash !== base.inputs[index].hash);
  expect(base.inputs.map(({ name }) => name)).toEqual([
    'absent.csv',
    'data/1.csv',
    'flag.csv',
    'named.csv',
    'sub/near.csv',
    'first',
  ]);
  expect(changed.map(({ name }) => name)).toEqual(['named.csv', 'first']);
  expect(newData.code_hash).toBe(base.code_hash);
  expect(new Set([base, ...edits].map(({ code_hash }) => code_hash)).size).toBe(3);
});
