import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';

const SIGN = 'n=$(($(cat "$STATE_DIR/$KEY" 2>/dev/null || echo 0) + 1)); echo $n > "$STATE_DIR/$KEY"; ';
const LEAVE = `${SIGN}ls "$STEP_OUTPUT_DIR"; echo "$KEY $n" | tee "$STEP_OUTPUT_DIR/mine.txt"`;

test('retries, loop passes, jumps and parallel items each keep their own evidence', async () => {
  const p = workflow({
    steps: [
      { id: 'flaky', run: `${LEAVE}; [ $n = 4 ]`, env: { KEY: 'flaky' }, retry: 3 },
      { until: 'index == 1', steps: [{ id: 'pass', run: LEAVE, env: { KEY: 'pass' } }] },
      { id: 'again', run: LEAVE, env: { KEY: 'again' } },
      { goto: 'again', when: "steps.again.text.contains('1')" },
      {
        for_each: ['a', 'b'],
        parallel: 2,
        steps: [{ id: 'each', run: `${LEAVE}; [ $n = 2 ]`, env: { KEY: '${{ item }}' }, retry: 2 }],
      },
    ],
  });

  const failed = await p.json('run', 'main');
  const run = await p.json('retry', failed.id);

  expect([failed.status, run.status]).toEqual(['failed', 'succeeded']);
  const attempts = run.steps.flatMap(({ history }) => history);
  const written = attempts.map(({ dir }) => readFileSync(`${dir}/mine.txt`, 'utf8'));
  expect(written.join('')).toBe(
    'flaky 1\nflaky 2\nflaky 3\nflaky 4\npass 1\npass 2\nagain 1\nagain 2\na 1\na 2\nb 1\nb 2\n',
  );
  expect((await p.json('logs', run.id)).map(({ stdout }) => stdout)).toEqual(written);
  expect((await p.cli('logs', run.id, 'pass', '--raw')).stdout).toBe('pass 1\npass 2\n');
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('an output that is not a regular file fails the attempt by name, and is never followed', async () => {
  const leaving = (id, command) => ({ id, run: `cd "$STEP_OUTPUT_DIR"; ${command}`, on_error: 'continue' });
  const p = workflow(
    {
      steps: [
        leaving('file', 'echo fine > kept.txt; ln -s "$WORKFLOW_DIR/private.txt" report.txt'),
        leaving('folder', 'mkdir -p deep/er; ln -s "$WORKFLOW_DIR" deep/er/up; chmod 0 deep'),
        leaving('dangling', 'ln -s nowhere gone'),
        leaving('pipe', 'mkfifo queue'),
        leaving(
          'unnamable',
          'ln -s "$WORKFLOW_DIR/private.txt" $\'caf\\xe9\'; ln -s "$WORKFLOW_DIR/private.txt" later',
        ),
        leaving('crashed', 'ln -s nowhere gone; exit 3'),
        { ...leaving('swapped', 'cd ..; rmdir out; ln -s "$WORKFLOW_DIR" out'), sandbox: false },
        { ...leaving('planted', 'ln -s "$WORKFLOW_DIR/private.txt" ../stdout.log; echo over'), sandbox: false },
      ],
    },
    { 'workflows/main/private.txt': 'not for evidence' },
  );

  const run = await p.json('run', 'main');

  expect(run.steps.map(({ status, error }) => [status, error])).toEqual(
    [
      '"report.txt" (a symlink)',
      '"deep/er/up" (a symlink)',
      '"gone" (a symlink)',
      '"queue" (a pipe)',
      '"caf\uFFFD" (a symlink), "later" (a symlink)',
      'code 3',
      'replaced its output folder',
      'stdout.log',
    ].map((words) => ['failed', expect.stringContaining(words)]),
  );
  expect(run.steps[0].files).toMatchObject([{ name: 'kept.txt' }]);
  const left = readdirSync(run.dir, { recursive: true }).map((name) => lstatSync(`${run.dir}/${name}`));
  expect(left.filter((stats) => !stats.isFile() && !stats.isDirectory())).toEqual([]);
  expect(p.read('workflows/main/private.txt')).toBe('not for evidence');
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('logs does not follow a link that a later step put where a log was', async () => {
  const swap = 'cd "$FIRST/.."; chmod u+w .; ln -sf "$WORKFLOW_DIR/private.txt" stdout.log';
  const steps = [
    { id: 'first', run: 'echo hello' },
    { run: swap, env: { FIRST: '${{ steps.first.dir }}' }, sandbox: false },
  ];
  const p = workflow({ steps }, { 'workflows/main/private.txt': 'private' });
  const { id } = await p.json('run', 'main');

  expect(await p.cli('logs', id)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('audit') });
});
