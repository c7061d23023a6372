import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { bundle } from '../../../bench/jobs/bundle.mjs';
import { workflow } from '../../support/project.ts';

test('mutated expressions, templates, durations, cron lines, workflows, .env files and feeds give a result or a clear error', async () => {
  const args = ['--max-old-space-size=256', await bundle('fuzz'), process.env.FUZZ_RUNS ?? '200', '1'];

  const { stdout } = await promisify(execFile)(process.execPath, args);

  // Both ways out are reached, so the mutations are neither all harmless nor all nonsense.
  for (const { results, errors } of JSON.parse(stdout)) expect([results > 4, errors > 4]).toEqual([true, true]);
});

test('an expression that would grow without end fails its step', async () => {
  const ten = '[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]';
  const nested = (depth) => (depth === 0 ? '1' : `${ten}.map(x, ${nested(depth - 1)})`);
  const doubled = `[1]${".map(a, {'a': a, 'b': a})".repeat(60)}`;
  const p = workflow({
    steps: [nested(15), `${doubled} == ${doubled}`, `['x']${'.map(a, a + a)'.repeat(60)}`].map((source) => ({
      run: 'true',
      env: { VALUE: `\${{ ${source} }}` },
      on_error: 'continue',
    })),
  });

  const { steps } = await p.json('run', 'main');

  expect(steps.map(({ error }) => error)).toEqual(Array(3).fill(expect.stringContaining('Do this work in a script')));
});
