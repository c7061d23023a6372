import { describe, expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';

const ODD = ' é 😀\n\n$(exit 1) `exit 1` \\n "\' \u0001\u007f';

describe.for(['off', 'auto'])('with sandbox: %s, a step', (sandbox) => {
  const observe = async (step: object) => {
    const p = workflow({ steps: [step] }, { 'countersign.yaml': { sandbox } });
    const [{ exit_code, history }] = (await p.json('run', 'main')).steps;
    const streams = history[0].records.filter(({ name }) => name !== 'profile.json');
    return { exit_code, ...Object.fromEntries(streams.map(({ name, path }) => [name, p.read(path)])) };
  };

  test.for([
    ['gets a variable unchanged', { run: 'printf %s "$ODD"', env: { ODD } }, { 'stdout.log': ODD }],
    [
      'can open its streams by name',
      { run: 'cat /dev/stdin > /dev/stdout; echo two > /dev/stderr', stdin: 'one' },
      { 'stdin.txt': 'one', 'stdout.log': 'one', 'stderr.log': 'two\n' },
    ],
    [
      'has no other descriptor, and an empty stdin',
      { run: 'for fd in 3 4 5 6 7 8 9; do { true >&$fd; } 2>/dev/null && echo $fd; done; cat' },
      {},
    ],
    [
      'is not over while it is suspended',
      { run: '(trap exit TERM; while sleep 0.1; do kill -CONT $$; done) & kill -STOP $$; kill $!; wait; echo woken' },
      { 'stdout.log': 'woken\n' },
    ],
    ['ignores no signal', { run: 'trap -p; yes | head -1' }, { exit_code: 141, 'stdout.log': 'y\n' }],
    ['that a signal ends has 128 plus its number', { run: 'kill -TERM $$' }, { exit_code: 143 }],
    [
      "that does not parse fails with bash's message",
      { run: 'true\nif then' },
      { exit_code: 2, 'stderr.log': expect.stringContaining('line 2') },
    ],
  ] as const)('%s', async ([, step, expected]) => {
    expect(await observe(step)).toEqual({ exit_code: 0, ...expected });
  });
});

test('many items side by side each get their own value, output and exit code', async () => {
  const items = [...Array(40).keys()];
  const step = { id: 'item', run: 'echo "$N"; exit $((N % 3))', env: { N: '${{ item }}' }, on_error: 'continue' };
  const p = workflow({ steps: [{ for_each: items, parallel: 12, steps: [step] }] });

  const run = await p.json('run', 'main');

  const seen = run.steps
    .filter(({ id }) => id === 'item')
    .map(({ exit_code, history }) => [Number(p.read(history[0].records[0].path)), exit_code]);
  expect(seen).toEqual(items.map((n) => [n, n % 3]));
});
