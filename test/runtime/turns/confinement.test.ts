import { once } from 'node:events';
import { readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { needs } from '../../support/needs.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { promptsOf, recordsOf, repliesOf, turn, withAgent } from './support.ts';

test('writes opens what it names, and never the store, .env, a definition or an earlier output', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const tries = {
    'a new file': 'echo x >> "$WORKFLOW_DIR/notes.md"',
    'a new folder': 'touch "$WORKFLOW_DIR/drafts/one"',
    'its state': 'touch "$STATE_DIR/seen"',
    'the project': 'touch "$SHARED/../file"',
    'the store': 'head -c 1 "$SHARED/../.countersign/store/countersign.db"',
    '.env': 'grep KEY "$SHARED/../.env"',
    'its definition': 'echo >> "$WORKFLOW_DIR/workflow.yaml"',
    'the settings': 'echo >> "$SHARED/../countersign.yaml"',
    'an earlier output': 'touch "$EARLIER/more"',
    'a backup': 'touch "$WORKFLOW_DIR/migration-backups/old/more"',
  };
  const script = Object.entries(tries).map(([name, command]) => `if (${command}) &>/dev/null; then echo '${name}'; fi`);
  const env = { EARLIER: '${{ steps.make.dir }}' };
  const steps = [
    { id: 'make', run: 'true' },
    turn('narrow', { env, writes: ['notes.md', 'drafts', '$STATE_DIR'] }),
    turn('wide', { env, writes: ['.', '../..'] }),
    turn('inside', { env, workdir: 'migration-backups/old', writes: [] }),
  ];
  const files = { '.env': 'KEY=hidden-from-steps', 'workflows/main/migration-backups/old/kept': '' };
  const p = withAgent(script.join('\n'), { steps }, { files });

  const [, narrow, wide, inside] = (await p.json('run', 'main')).steps;

  expect(recordsOf(narrow, 'stdout.log')).toEqual(['a new file\na new folder\nits state\n']);
  expect(recordsOf(wide, 'stdout.log')).toEqual(['a new file\na new folder\nthe project\n']);
  expect([inside.status, ...recordsOf(inside, 'stdout.log')]).toEqual(['succeeded', '']);
  expect(promptsOf(narrow)[0]).toContain(`- ${p.path('workflows/main/drafts')}\n`);
});

test('writes refuses a path inside what is guarded, through a link too, and makes nothing there', async () => {
  const paths = [
    '../../upgrades/mine',
    'migration-backups/old',
    'link/more',
    '../../.env',
    '${{ steps.make.dir }}/more',
  ];
  const steps = paths.map((path, index) => turn(`try-${index}`, { writes: path, on_error: 'continue' }));
  const p = withAgent(
    'true',
    { steps: [{ id: 'make', run: 'true' }, ...steps] },
    { files: { 'upgrades/notes.txt': '' } },
  );
  symlinkSync(p.path('upgrades'), p.path('workflows/main/link'));

  const run = await p.json('run', 'main');

  expect(run.steps.slice(1).map(({ error }) => error)).toEqual(
    paths.map(() => expect.stringContaining('no step may change')),
  );
  expect(['upgrades/mine', 'upgrades/more', '.env'].filter((path) => p.exists(path))).toEqual([]);
});

test('writes takes paths as a shell user types them, and refuses a variable that it does not know', async () => {
  const writes = ['${STATE_DIR}/seen', '$HOME//notes', 'example.com/'];
  const script = 'touch "$STATE_DIR/seen/a" ~/notes/a "$WORKFLOW_DIR/example.com/a"';
  const p = withAgent(script, { steps: [turn('typed', { writes }), turn('other', { writes: ['$REPO/src'] })] });

  const [typed, other] = (await p.json('run', 'main')).steps;

  expect(typed).toMatchObject({ status: 'succeeded' });
  expect(other.error).toMatch(/\$REPO\/src.*\$STATE_DIR/);
  expect(readdirSync(p.path('workflows/main')).sort()).toEqual(['example.com', 'workflow.yaml']);
});

test("a turn's tools are reached directly where a proxy is set", async () => {
  const p = withAgent(`call report_concern '{"text": "direct"}'`, { steps: [turn('work')] });
  const proxy = createServer((_, response) => response.writeHead(502).end('{}'));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  p.env.http_proxy = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;

  const [step] = (await p.json('run', 'main')).steps;

  expect(repliesOf(step)).toEqual([{ status: 200, ok: true }]);
});
