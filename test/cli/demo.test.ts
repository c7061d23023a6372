import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { KEYS, terminal } from '../support/terminal.ts';

/** The demo's scratch copy goes with the rest of the test's files. */
function anywhere() {
  const p = project();
  p.env.TMPDIR = p.scratch;
  return p;
}

test('with no terminal the demo shows its gate, exits 0, and prints a command that finishes the run', async () => {
  const p = anywhere();

  const { code, stdout } = await p.cli('demo');

  expect(code).toBe(0);
  expect(stdout).toMatch(/│ \| Whole milk[\s\S]*Send these 2 orders\?/);
  const [, command, folder] = /Approve it +(.* -C (\S+) approve .*)/.exec(stdout);
  expect(await p.json('-C', folder, 'runs')).toMatchObject([{ status: 'waiting' }]);
  expect((await p.spawn('sh', ['-c', command]).done).code).toBe(0);
  expect(await p.json('-C', folder, 'runs')).toMatchObject([
    { status: 'succeeded', outcomes: [{ met: true }, { met: true }] },
  ]);
  expect(await p.json('-C', folder, 'audit')).toMatchObject({ ok: true });
  expect(p.exists('.countersign')).toBe(false);
});

test('on a terminal the demo asks, and then shows the result with its evidence', async (context) => {
  const screen = terminal(context, anywhere(), ['demo']);

  await screen.sees('Send these 2 orders?');
  await screen.sees('Decide later');
  screen.type(KEYS.enter);

  for (const words of ['✓ succeeded', 'evidence', '(person, tty)', '✓ A person approved']) await screen.sees(words);
  expect((await screen.done).code).toBe(0);
});
