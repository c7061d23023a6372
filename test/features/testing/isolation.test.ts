import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { needs } from '../../support/needs.ts';
import { project, workflow } from '../../support/project.ts';
import { bareRemote, gitIn } from '../../support/remotes.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { forEachUser } from '../../support/users.ts';
import { AGENTS, addTests, problemsOf } from './support.ts';

forEachUser((asUser) => {
  test('a script works on a copy, and reaches no secret, network or real file', async (context) => {
    needs(context, HAS_SANDBOX, 'bubblewrap');
    const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const p = project({
      'countersign.yaml': { sandbox: 'off' },
      '.env': 'TOKEN=of-the-project\n',
      'lib/shared.txt': 'shared',
      '.countersign/state/main/count': 'real',
      'workflows/main/.env': 'of-the-workflow',
      'workflows/main/data.txt': 'data',
      '../home/.ssh/key': 'private',
      '../outside/file': 'outside',
    });
    const own = ['$WORKFLOW_DIR/data.txt', '$STATE_DIR/new', '$RUN_WORKSPACE/new'];
    const real = ['workflows/main/data.txt', 'lib/shared.txt', '.countersign/state/main/count', '../outside/file'];
    const unreadable = [
      p.path('.env'),
      '$WORKFLOW_DIR/.env',
      p.path('workflows/main/.env'),
      '$HOME/.ssh/key',
      p.path(real[2]),
    ];
    const probe = [
      `cat file "$WORKFLOW_DIR/../../lib/shared.txt" "$STATE_DIR/seed" ${unreadable.join(' ')} || true`,
      `for path in ${own.join(' ')}; do echo changed > "$path"; done`,
      `for path in ${real.map((path) => p.path(path)).join(' ')} file "$WORKFLOW_DIR/../../lib/new"; do echo changed > "$path" || true; done`,
      `if : <>/dev/tcp/127.0.0.1/${server.address().port}; then echo connected; fi`,
      'echo "${TOKEN-}${HTTPS_PROXY-}"',
    ].join('\n');
    p.env.HTTPS_PROXY = 'http://user:password@127.0.0.1:9';
    p.write({
      'workflows/main/workflow.yaml': {
        steps: [
          { id: 'before', run: 'cat data.txt; ls "$STATE_DIR"' },
          { id: 'probe', run: probe, sandbox: false, workdir: p.path('../outside') },
          { id: 'keys', run: 'cat ~/.ssh/key', reads: ['~/.ssh/key'] },
        ],
      },
    });
    const state = { seed: { text: 'seed' } };
    const steps = { before: { text: 'dataseed' }, probe: { text: 'outsidesharedseed' } };
    addTests(p, {
      first: { state, steps: { keys: {} }, expect: { steps, files: { '$STATE_DIR/new': { text: 'changed' } } } },
      second: { state, steps: { probe: {} } },
      third: { state, steps: { probe: {}, keys: {} }, expect: { steps: { before: steps.before } } },
    });

    expect(await problemsOf(asUser(p))).toEqual({
      first: '',
      second: expect.stringContaining('"keys" could read your keys or logins'),
      third: '',
    });
    expect(real.map((path) => p.read(path))).toEqual(['data', 'shared', 'real', 'outside']);
    expect([readdirSync(p.path('lib')), readdirSync(p.path('.countersign'))]).toEqual([['shared.txt'], ['state']]);
  });
});

test('a checkout is a clone or a stand-in, so a push reaches no real remote', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const p = project();
  const { bare: remote } = bareRemote(p, 'site', { 'a.txt': 'real' });
  const push = 'cat a.txt; git push --quiet origin HEAD:refs/heads/fix; git push "$REAL" HEAD:refs/heads/fix || true';
  p.write({
    'workflows/main/workflow.yaml': {
      inputs: { from: { type: 'string', default: remote } },
      steps: [
        { id: 'repo', checkout: '${{ inputs.from }}' },
        { id: 'push', run: push, workdir: '${{ steps.repo.folder }}', env: { REAL: remote }, reads: [remote] },
      ],
    },
  });
  addTests(p, {
    local: { expect: { steps: { push: { text: 'real' } } } },
    remote: { inputs: { from: 'https://127.0.0.1:9/site.git' } },
  });

  expect(await problemsOf(p)).toEqual({
    local: '',
    remote: expect.stringContaining('not on this machine, so it needs a stand-in'),
  });
  expect(gitIn(remote, 'branch', '--list', 'fix')).toBe('');
});

test('--live runs one step for real with its secret, shows its output masked, and records nothing', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const p = workflow(
    {
      steps: [
        { id: 'fetch', run: 'echo "got $TOKEN ${#TOKEN}"', secrets: ['TOKEN'] },
        { id: 'draft', prompt: 'Write.' },
        { id: 'send', run: 'exit 9', once: true },
      ],
    },
    { 'countersign.yaml': AGENTS, '.env': 'TOKEN=a-long-secret\n' },
  );
  addTests(p, { one: { steps: { fetch: {}, draft: { text: 'A stand-in.' }, send: {} } } });

  const [result] = await p.json('test', '--live', 'fetch', '--live', 'draft');

  expect(result).toMatchObject({
    problems: [],
    warnings: [],
    live: [{ text: 'got *** 13\n' }, { text: 'a scripted reply\n' }],
  });
  expect(p.exists('.countersign')).toBe(false);
  expect(await p.cli('test', '--live', 'drfat')).toMatchObject({ code: 2, stderr: expect.stringContaining('"draft"') });
});

test('with no sandbox, a script runs only if the settings have turned the sandbox off', async () => {
  const p = addTests(workflow({ steps: [{ id: 'real', run: 'echo hi' }] }), {
    script: {},
    'stand-in': { steps: { real: {} } },
  });
  p.write({ '../bin/bwrap': '#!/bin/sh\nexit 1\n' });
  p.env.PATH = `${p.path('../bin')}:${p.env.PATH}`;

  const refused = await p.cliProcess('test', '--json');
  const allowed = await p.write({ 'countersign.yaml': { sandbox: 'off' } }).cliProcess('test');

  expect(refused.json).toMatchObject([{ problems: [expect.stringContaining('only in a sandbox')] }, { passed: true }]);
  expect(allowed).toMatchObject({ code: 0, stderr: expect.stringContaining('with no sandbox') });
});
