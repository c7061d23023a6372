import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLI, workflow } from '../../support/project.ts';

const AWKWARD = [
  '\uFEFF "double" \'single\' `touch "$STATE_DIR/ran"` $(touch "$STATE_DIR/ran") $HOME ${HOME}',
  '${{ inputs.value }} {{folder}} ; touch ran # \\ \\n %s !! * $& $1',
  '\tünïcödé 日本語 🙂\r',
  '',
  '',
].join('\n');

const BOTH_WAYS = 'printf %s "$VALUE" > "$STEP_OUTPUT_DIR/env"; cat > "$STEP_OUTPUT_DIR/stdin"';

test('a value full of shell and template syntax reaches later steps byte for byte, and runs nothing', async () => {
  const carriers = ['inputs.value', 'steps.print.text', "steps.print.files['value.txt']", 'vars.kept', 'item'];
  const receivers = carriers.map((carrier) => ({
    run: BOTH_WAYS,
    env: { VALUE: `\${{ ${carrier} }}` },
    stdin: `\${{ ${carrier} }}`,
  }));
  const p = workflow(
    {
      inputs: { value: { type: 'string' } },
      steps: [
        { id: 'print', run: 'printf %s "$V" | tee "$STEP_OUTPUT_DIR/value.txt"', env: { V: '${{ inputs.value }}' } },
        { set: { kept: 'steps.print.text' } },
        { for_each: '[vars.kept]', steps: receivers },
        { workflow: 'child', inputs: { value: '${{ vars.kept }}' } },
      ],
    },
    { 'workflows/child/workflow.yaml': { inputs: { value: { type: 'string' } }, steps: [receivers[0]] } },
  );

  const run = await p.json('run', 'main', '-i', `value=${AWKWARD}`);
  const child = await p.json('show', run.steps.at(-1).child);

  const received = [...run.steps.slice(1), ...child.steps].filter(({ kind }) => kind === 'run');
  expect(received).toHaveLength(6);
  for (const { dir } of received) {
    expect(readFileSync(`${dir}/env`)).toEqual(Buffer.from(AWKWARD));
    expect(readFileSync(`${dir}/stdin`)).toEqual(Buffer.from(AWKWARD));
  }
  expect(p.exists('.countersign/state/main/ran') || p.exists('workflows/main/ran')).toBe(false);
});

test('a value that the environment cannot hold is refused by name, and goes through stdin', async () => {
  const p = workflow({
    steps: [
      { id: 'big', run: 'head -c 300000 /dev/zero | tr "\\0" x' },
      { id: 'binary', run: 'printf "a\\0b"' },
      { id: 'large', run: 'touch "$STATE_DIR/ran"', env: { REPORT: '${{ steps.big.text }}' }, on_error: 'continue' },
      { id: 'nul', run: 'touch "$STATE_DIR/ran"', env: { RAW: '${{ steps.binary.text }}' }, on_error: 'continue' },
      { run: 'wc -c', stdin: '${{ steps.big.text }}', expect: { checks: 'self.json == 300000' } },
    ],
  });

  const { status, steps } = await p.json('run', 'main');

  expect(status).toBe('succeeded');
  expect(steps[2]).toMatchObject({ status: 'failed', error: expect.stringMatching(/^REPORT is 293 KB.*stdin.*file/) });
  expect(steps[3]).toMatchObject({ status: 'failed', error: expect.stringMatching(/^RAW holds a NUL.*stdin.*file/) });
  expect(p.exists('.countersign/state/main/ran')).toBe(false);
});

test('500 MB of output is kept whole in flat memory, and an expression refuses to load it', async () => {
  const bytes = 500 * 1024 * 1024;
  const p = workflow(
    {
      steps: [
        { id: 'loud', run: `head -c ${bytes} <(yes an ordinary line); echo "last $TOKEN"`, secrets: ['TOKEN'] },
        { run: 'true', stdin: '${{ steps.loud.text }}' },
      ],
    },
    {
      '.env': 'TOKEN=a-secret-to-look-for',
      'peak.cjs': `process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));`,
    },
  );
  p.env.NODE_OPTIONS = `--require ${p.path('peak.cjs')}`;
  // Linux counts a parent's size in its child's peak, so a small shell stands between the two.
  p.commandLine = () => ['sh', '-c', '"$@"; exit', 'sh', process.execPath, CLI];
  const peakMb = ({ stderr }) => Number(/peak (\d+)/.exec(stderr)[1]) / 1024;

  const ran = await p.cli('run', 'main', '--json');
  const read = await p.cli('logs', ran.json.id, 'loud', '--json');

  const [loud, next] = ran.json.steps;
  expect(loud.history[0].records[0]).toMatchObject({ name: 'stdout.log', bytes: bytes + 'last ***\n'.length });
  expect(read.json[0]).toMatchObject({ truncated: true, stdout: expect.stringMatching(/last \*\*\*\n$/) });
  expect(next.error).toMatch(/500 MB.*path instead/);
  expect(peakMb(ran)).toBeLessThan(150);
  expect(peakMb(read)).toBeLessThan(150);
});

test('a 64-bit id reaches later steps with every digit, and a schema still sees an integer', async () => {
  const ID = '9007199254740993';
  const schema = { type: 'object', properties: { id: { type: 'integer' } } };
  const sources = ['json.id', ...['a.json', 'a.yaml'].map((name) => `files['${name}'].id`), "files['a.jsonl'][0].id"];
  const p = workflow(`
inputs: { n: { default: 1 } }
vars: { id: ${ID} }
steps:
  - id: a
    run: |
      cd "$STEP_OUTPUT_DIR"; echo '{"note": "\\" ${ID}", "part": 0.${ID}, "id": ${ID}}' | tee a.json a.jsonl a.yaml
    expect: ${JSON.stringify({ json: schema, files: { 'a.json': { schema } }, checks: ['self.json.part < 1.0'] })}
  - run: cat >> "$STATE_DIR/marks"
    stdin: |
      \${{ vars.id }} ${sources.map((source) => `\${{ steps.a.${source} }}`).join(' ')}
`);

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', error: null });

  expect(p.marks()).toEqual([Array(5).fill(ID).join(' ')]);
  expect(await p.cli('run', 'main', '-i', `n=${ID}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('too long'),
  });
});
