import { expect, test } from 'vitest';
import { CLI, project, workflow } from '../../support/project.ts';
import { terminal } from '../../support/terminal.ts';
import { until } from '../../support/wait.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what must not reach a terminal
const CONTROLS = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202e]/;

test('runs lists newest first, by workflow or status, and an id may be any unique prefix', async () => {
  const p = project({
    'workflows/good/workflow.yaml': { steps: [{ run: 'true' }] },
    'workflows/bad/workflow.yaml': { steps: [{ run: 'false' }] },
  });
  const ids = async (...args) => (await p.json('runs', ...args)).map(({ id }) => id);
  const good = await p.json('run', 'good');
  const bad = await p.json('run', 'bad');

  expect(await ids()).toEqual([bad.id, good.id]);
  expect(await ids('good')).toEqual([good.id]);
  expect(await ids('--status', 'failed')).toEqual([bad.id]);
  expect((await p.cli('runs', '-n', '1')).stdout).toMatch(new RegExp(`${bad.id}.*more than 1`, 's'));
  expect((await p.cli('runs', 'godo')).stderr).toContain('Did you mean "good"?');

  expect(await p.json('show', good.id.slice(2, 9).toUpperCase())).toMatchObject({ id: good.id });
  expect(await p.json('show', 'r-')).toMatchObject({
    error: { code: 'ambiguous_id', hint: expect.stringContaining(bad.id) },
  });
  expect(await p.json('show', '%')).toMatchObject({ error: { code: 'not_found' } });
});

test('logs follows a run as it prints, then gives each attempt of a step', async () => {
  const p = workflow({
    steps: [
      { id: 'slow', run: 'echo early; until [ -e go ]; do sleep 0.05; done; echo late' },
      { id: 'flaky', run: 'echo oops >&2; false', retry: 2 },
    ],
  });
  const running = p.start('run', 'main');
  const [id] = await until(() => /r-\w+/.exec(running.output.stdout));
  const following = p.start('logs', id, '--follow');
  await until(() => following.output.stdout.includes('early'));
  p.write({ 'workflows/main/go': '' });

  expect((await following.done).stdout).toMatch(/early\nlate\n.*flaky · attempt 2 · stderr\noops\n$/s);
  expect(await p.json('logs', id, 'flaky')).toMatchObject([
    { attempt: 1, stderr: 'oops\n' },
    { attempt: 2, stderr: 'oops\n' },
  ]);
  expect((await p.cli('logs', id, 'flakey')).stderr).toContain('Did you mean "flaky"?');
});

test("control characters in a step's output stay text wherever it is shown", async () => {
  const text = 'CONCERNS: a\x1b[2J\x1b]0;title\x07b\x08\x9b1m\u202ec\n';
  const p = workflow(
    {
      steps: [
        { id: 'loud', run: 'cat text | tee "$STEP_OUTPUT_DIR/$(head -1 text)"' },
        { id: 'fails', run: 'cat text >&2; false', on_error: 'continue' },
        { checkpoint: '${{ steps.loud.text }}', reviews: ['loud'] },
      ],
    },
    { 'workflows/main/text': text },
  );
  const first = await p.cli('run', 'main');
  const [[run], [gate]] = [/r-\w{12}/.exec(first.stdout), /d-\w{12}/.exec(first.stdout)];
  const json = await p.cli('logs', run, 'loud', '--json');
  const shown = [first, json];
  for (const args of [['logs', run], ['show', run], ['show', gate], ['inbox'], ['run', '\x1b[2J']])
    shown.push(await p.cli(...args));

  for (const { stdout, stderr } of shown) {
    expect(stdout + stderr).toMatch(/\\(x|u00)1b\[2J/);
    expect(stdout + stderr).not.toMatch(CONTROLS);
  }
  expect(json.json[0].stdout).toBe(text);
  expect((await p.cli('logs', run, 'loud', '--raw')).stdout).toBe(text);
});

test('a pipe gets no colour unless it asks, and NO_COLOR wins', async () => {
  const p = workflow({ steps: [{ run: 'true' }] });
  const isColoured = async () => (await p.cli('validate')).stdout.includes('\x1b[');

  expect(await isColoured()).toBe(false);
  p.env.FORCE_COLOR = '1';
  expect(await isColoured()).toBe(true);
  p.env.NO_COLOR = '1';
  expect(await isColoured()).toBe(false);
});

test("progress tells a loop's children apart, and logs takes a path as it was printed", async () => {
  const steps = [
    { id: 'say', run: 'echo "item $N"', env: { N: '${{ item }}' } },
    { id: 'call', workflow: 'child' },
  ];
  const p = workflow(
    { steps: [{ id: 'each', for_each: [7, 8], steps }] },
    { 'workflows/child/workflow.yaml': { steps: [{ id: 'inner', run: 'true' }] } },
  );

  const { stdout } = await p.cli('run', 'main');

  expect(stdout).toContain('each[1]/call/inner');
  expect(stdout).toContain('each[1]/say');
  const [{ id }] = await p.json('runs', 'main');
  expect((await p.cli('logs', id, 'each[1]/say', '--raw')).stdout).toBe('item 8\n');
});

test('on a terminal a step has a live line while it runs, and the run ends with a summary', async (context) => {
  const p = workflow({ steps: [{ id: 'slow', run: 'until [ -e go ]; do sleep 0.1; done' }] });
  const screen = terminal(context, p, ['run', 'main']);

  await screen.sees(' slow  ');
  expect(screen.text()).toMatch(/[⠀-⣿] slow/);
  p.write({ 'workflows/main/go': '' });

  await screen.sees('✓ slow');
  await screen.sees('✓ succeeded  main');
});

test("show and logs take a workflow's name for its latest run", async () => {
  const p = workflow({ steps: [{ run: 'echo "$COUNTERSIGN_RUN"' }] });
  expect((await p.json('logs', 'main')).error.message).toContain('has not run yet');
  await p.cli('run', 'main');
  const { id } = await p.json('run', 'main');

  expect(await p.json('show', 'main')).toMatchObject({ id });
  expect((await p.cli('logs', 'main', '--raw')).stdout).toBe(`${id}\n`);
});

test('the suggested answer, pasted as it stands, answers nothing', async () => {
  const p = workflow({ steps: [{ checkpoint: 'Go on?' }] });
  const { decisions } = await p.json('run', 'main');
  const [, words] = /Answer: countersign (.*)/.exec((await p.cli('show', decisions[0].id)).stdout);

  await p.spawn('sh', ['-c', `"$0" "$1" ${words}`, process.execPath, CLI]).done;

  expect(await p.json('inbox')).toMatchObject([{ status: 'open' }]);
});
