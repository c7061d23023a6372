import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { KEYS, terminal } from '../../support/terminal.ts';
import { until } from '../../support/wait.ts';

/** The demo's scratch copy goes with the rest of the test's files. */
function anywhere() {
  const p = project().withDefaultChannels();
  p.env.TMPDIR = p.scratch;
  return p;
}

test('with no terminal the demo shows its gate, exits 0, and prints a command for a person', async (context) => {
  const p = anywhere();

  const { code, stdout } = await p.cliProcess('demo');

  expect(code).toBe(0);
  expect(stdout).toMatch(/│ \| Whole milk[\s\S]*Send these 2 orders\?/);
  expect(stdout.match(/✓ succeeded +\d days? ago/g)).toHaveLength(6);
  expect(stdout).toMatch(/✓ succeeded +today +0 units[\s\S]*schema-drift[\s\S]*lost the column "units"/);
  const [, command, folder] = /Approve it +(.* -C (\S+) approve .*)/.exec(stdout);
  const [waiting, silent, ...healthy] = await p.json('-C', folder, 'runs');
  expect(waiting).toMatchObject({ status: 'waiting', contract: '1.1', upgrades: [{ result: 'applied' }] });
  expect(healthy.flatMap(({ pulse, decisions }) => [...pulse.findings, ...decisions])).toEqual([]);
  expect(await p.json('-C', folder, 'findings')).toMatchObject([{ severity: 'high', first_run: silent.id }]);
  expect(waiting.decisions).toMatchObject([{ status: 'open', presented: false }]);
  expect((await p.spawn('sh', ['-c', command]).done).code).toBe(5);
  const screen = terminal(context, p, ['-C', folder, 'approve', waiting.decisions[0].id]);
  await screen.sees('Answer "approve"?');
  screen.type('y');
  expect((await screen.done).code).toBe(0);
  expect(await p.json('-C', folder, 'show', waiting.id)).toMatchObject({
    status: 'succeeded',
    outcomes: [{ met: true }, { met: true }],
  });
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

test('demo --serve prints only its link, and leaves the gate and the finding open', async () => {
  const server = anywhere().startNewProcess('demo', '--serve', '--port', '0', '--json');

  await until(() => server.output.stdout.endsWith('\n'));

  const { url, address } = JSON.parse(server.output.stdout);
  const headers = { authorization: `Bearer ${/token=([^&]+)/.exec(url)[1]}` };
  const { workflows, decisions } = await (await fetch(new URL('/api/status', address), { headers })).json();
  expect(workflows).toMatchObject([{ pulse: { high_findings: 1 } }]);
  expect(decisions).toMatchObject([{ status: 'open', presented: false }]);
});
