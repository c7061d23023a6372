import { expect, test } from 'vitest';
import { receiver, settings } from '../../features/notify/support.ts';
import { onContract, results, rung, TURN } from '../../features/upgrades/support.ts';
import { type TestProject, workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';

const AGENTS = { agents: { default: { command: 'echo turn >> "$STATE_DIR/marks"; touch done-2' } } };

function withBrokenBubblewrap(p: TestProject) {
  p.write({ '../bin/bwrap': '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1' });
  p.env.PATH = `${p.path('../bin')}:${p.env.PATH}`;
  return p;
}

sqliteTest('with no sandbox a script runs, and an agent only by choice', async () => {
  const steps = [mark('script'), { prompt: 'Opted out.', sandbox: false }, { prompt: 'Default.', retry: 2 }];
  const p = withBrokenBubblewrap(workflow({ steps }, { 'countersign.yaml': AGENTS }));

  expect(await p.json('run', 'main')).toMatchObject({
    status: 'failed',
    error: expect.stringMatching(/only in a sandbox.*uid map.*sandbox: off/),
  });
  expect(p.marks()).toEqual(['script', 'turn']);
  expect((await p.json('doctor')).checks).toContainEqual(
    expect.objectContaining({ name: 'sandbox', status: 'error', hint: expect.stringContaining('sandbox: off') }),
  );

  p.write({ 'countersign.yaml': { ...AGENTS, sandbox: 'off' } });
  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded' });
});

test('an upgrade that has no sandbox earns no strike, and is told of once', async () => {
  const hook = await receiver();
  const p = withBrokenBubblewrap(onContract('1', rung('1', '2', { steps: TURN }))).setClock();
  p.write(settings([{ webhook: hook.url }], { ...AGENTS, upgrades: { strikes: 1 } }));

  for (const _ of [1, 2]) expect(results(await p.json('run', 'main'))).toEqual(['2 deferred']);

  expect([p.marks(), hook.types()]).toEqual([[], ['sandbox.missing']]);
});

sqliteTest('a review that has no sandbox fails once, and is not tried again until there is one', async () => {
  const p = withBrokenBubblewrap(workflow({ steps: [mark('ran')] })).setClock();
  p.write({ 'countersign.yaml': { ...AGENTS, pulse: { agent: 'default', every: '1h' } } });
  const told = [];

  for (const _ of [1, 2, 3]) told.push((await p.advanceClock(86_400_000).cli('run', 'main')).stderr);

  expect(told.map((text) => text.match(/review of main failed.*only in a sandbox/g)?.length ?? 0)).toEqual([0, 2, 0]);
});

sqliteTest('with no sandbox a gate runs a git filter only under "sandbox: off"', async () => {
  const steps = [{ run: 'echo new > repo/a.txt' }, { checkpoint: 'Merge?', reviews: [{ git: 'repo' }] }];
  const p = withBrokenBubblewrap(workflow({ steps }));
  const setUp = `git init -q workflows/main/repo; cd workflows/main/repo; echo '*.txt filter=x' > .gitattributes; echo old > a.txt
    git add -A; git -c user.name=t -c user.email=t@example.com commit -qm start
    for way in clean smudge; do git config filter.x.$way 'touch ${p.path('ran')}; cat'; done`;
  await p.spawn('bash', ['-ec', setUp]).done;

  expect([(await p.json('run', 'main')).status, p.exists('ran')]).toEqual(['waiting', false]);

  p.write({ 'countersign.yaml': { sandbox: 'off' } });
  expect([(await p.json('run', 'main')).status, p.exists('ran')]).toEqual(['waiting', true]);
});
