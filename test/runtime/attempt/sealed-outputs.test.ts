import { expect } from 'vitest';
import { CLI, workflow } from '../../support/project.ts';
import { sqliteTest } from '../../support/stores.ts';

/** Root ignores a file's mode unless it gives up that power. */
const AS_USER = process.getuid() === 0 ? ['setpriv', '--bounding-set', '-dac_override', '--inh-caps', '-all'] : ['env'];
const MAKE = { id: 'make', run: 'echo one > "$STEP_OUTPUT_DIR/out.csv"' };
const using = (run: string) => ({ run, env: { DIR: '${{ steps.make.dir }}' }, sandbox: false, on_error: 'continue' });

sqliteTest("an ordinary user's copy of an output can be added to, and replaced by the next run", async () => {
  const copy = using('cp "$DIR/out.csv" "$STATE_DIR/" && echo two >> "$STATE_DIR/out.csv"');
  const p = workflow({ steps: [MAKE, copy] });

  for (const _ of ['first', 'second']) {
    const { json } = await p.spawn(AS_USER[0], [...AS_USER.slice(1), process.execPath, CLI, 'run', 'main', '--json'])
      .done;
    expect(json.steps[1]).toMatchObject({ status: 'succeeded' });
  }
  expect(p.marks('out.csv')).toEqual(['one', 'two']);
});

sqliteTest(
  'with no sandbox, a step that changes an earlier output fails, and one that only reads it passes',
  async () => {
    const uses = [
      'ln "$DIR/out.csv" linked',
      'echo ONE > "$DIR/out.csv"',
      'cat "$DIR/out.csv"',
      'mv "$DIR/out.csv" moved',
    ];
    const p = workflow({ steps: [MAKE, ...uses.map(using)] });

    const { steps } = await p.json('run', 'main');

    const blamed = expect.stringContaining('"out.csv" is a sealed output of "make"');
    expect(steps.map(({ error }) => error)).toEqual([null, null, blamed, null, blamed]);
  },
);
