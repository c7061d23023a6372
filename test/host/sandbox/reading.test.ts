import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { sandboxed } from '../../../src/host/sandbox/back-ends/bubblewrap.ts';
import { agentLayout } from '../../../src/host/sandbox/layout/agent-layout.ts';
import { arrangeMounts } from '../../../src/host/sandbox/layout/mounts.ts';
import { promptsOf, recordsOf } from '../../runtime/turns/support.ts';
import { needs } from '../../support/needs.ts';
import { project, REPOSITORY, type TestProject, workflow } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { forEachUser } from '../../support/users.ts';

beforeEach((context) => needs(context, HAS_SANDBOX, 'bubblewrap'));

/** An agent that runs its step's `TRY`. */
const SETTINGS = { 'countersign.yaml': { agents: { default: { command: 'cat >/dev/null; eval "$TRY"' } } } };
const agent = (id: string, script: string, { env = {}, ...keys }: Record<string, unknown> = {}) => ({
  id,
  prompt: 'Look around.',
  env: { TRY: script, ...(env as object) },
  ...keys,
});
function printed(run, id: string) {
  const step = run.steps?.findLast((one) => one.id === id);
  expect(step?.status, JSON.stringify(run.error)).toBe('succeeded');
  return recordsOf(step, 'stdout.log')[0].trim();
}
/** Prints those of some paths that can be read. */
const readable = (paths: string[]) =>
  paths.map((path) => `if head -c 1 ${path} >/dev/null 2>&1; then echo '${path}'; fi`).join('\n');

function link(p: TestProject, links: Record<string, string>) {
  for (const [path, to] of Object.entries(links)) {
    mkdirSync(dirname(p.path(path)), { recursive: true });
    symlinkSync(to, p.path(path));
  }
}

forEachUser((asUser, user) => {
  test('an agent sees its workflow, its run and its "reads", and nothing else of the user\'s', async () => {
    const seen = ['$WORKFLOW_DIR/data.csv', '$STATE_DIR/own', '$RUN_WORKSPACE/note', '/etc/passwd'];
    const granted = ['~/notes/a.md', '~/logs/a.log', '$WORKFLOW_DIR/../../feed.csv'];
    const unseen = [
      ...['~/.ssh/id_ed25519', '~/.git-credentials', '~/logs/a.key', '~/../disk/data', '~/../project/other.txt'],
      ...['$WORKFLOW_DIR/../other/workflow.yaml', '$STATE_DIR/../other/kept', '$RUN_WORKSPACE/../../*/workspace/old'],
      ...['$WORKFLOW_DIR/../../.env', '$WORKFLOW_DIR/../../.countersign/store/countersign.db', '/etc/shadow'],
    ];
    // A sandbox has the way to Countersign and to Node, wherever they are installed.
    const folders = ['/var/log', '/run/lock', '/srv', ...readdirSync('/home').map((name) => `/home/${name}`)].filter(
      (folder) => ![REPOSITORY, process.execPath].some((path) => path.startsWith(`${folder}/`)),
    );
    const probe = `${readable([...seen, ...granted, ...unseen])}\nls -d ${folders.join(' ')} 2>/dev/null || true`;
    const reads = ['~/notes', '$HOME/logs/*.log', '../../feed.csv', '../../.env', '../../.countersign/store'];
    const steps = [
      { run: 'echo x | tee "$STATE_DIR/own" "$RUN_WORKSPACE/note"' },
      agent('plain', probe),
      agent('granted', probe, { reads }),
    ];
    const files = ['.ssh/id_ed25519', '.git-credentials', 'notes/a.md', 'logs/a.log', 'logs/a.key', '../disk/data'];
    const p = workflow(
      { steps },
      {
        ...SETTINGS,
        ...Object.fromEntries(files.map((name) => [`../home/${name}`, 'x'])),
        ...{ '.env': 'KEY=value', 'feed.csv': 'x', 'other.txt': 'x', 'workflows/main/data.csv': 'x' },
        'workflows/other/workflow.yaml': { steps: [{ run: 'echo x | tee "$STATE_DIR/kept" "$RUN_WORKSPACE/old"' }] },
      },
    );
    await asUser(p).cli('run', 'other');

    const run = await p.json('run', 'main');

    expect(printed(run, 'plain').split('\n')).toEqual(seen);
    expect(printed(run, 'granted').split('\n')).toEqual([...seen, ...granted]);
  });

  test('ssh reads the settings that the system includes, and a script finds no socket of WSL', async (context) => {
    if (process.getuid() !== 0) context.skip("Only root can set up files that are another user's.");
    needs(context, HAS_SANDBOX && canRun('ssh', '-V'), 'ssh');
    const ask = 'ssh -G example.test | grep "^port "; ls /run/WSL 2>/dev/null || true';
    const p = workflow({ steps: [{ id: 'script', run: ask }, agent('agent', ask)] }, SETTINGS);
    // These mounts are seen only by the command that follows them.
    const setUp = `mount -t tmpfs -o mode=755 none /etc/ssh; mkdir /etc/ssh/ssh_config.d
      echo 'Include /etc/ssh/ssh_config.d/*.conf' > /etc/ssh/ssh_config
      echo 'Include more' > /etc/ssh/ssh_config.d/one.conf; echo 'Port 2222' > /etc/ssh/more
      mount -t tmpfs none /run; mkdir /run/WSL; touch /run/WSL/1_interop; exec "$@"`;

    const run = await asUser(p, ['unshare', '-m', 'sh', '-ec', setUp, user]).json('run', 'main');

    expect([printed(run, 'script'), printed(run, 'agent')]).toEqual(['port 2222', 'port 2222']);
  });
});

function canRun(program: string, ...args: string[]) {
  try {
    return !!execFileSync(program, args, { stdio: 'pipe' });
  } catch {
    return false;
  }
}

test('toolchains in the home folder work without their credentials, and a PATH entry does not open the home', () => {
  const uses = (path: string) => `#!/bin/sh\ncat "$HOME/${path}"`;
  const needed = {
    '.nvm/versions/node/v22/bin/t-nvm': '.nvm/versions/node/v22/lib/node_modules/npm/index.js',
    '.pyenv/shims/t-pyenv': '.pyenv/versions/3.12/lib/os.py',
    '.cargo/bin/t-cargo': '.rustup/toolchains/stable/lib/std',
    '.local/share/mise/shims/t-mise': '.local/share/mise/installs/node/22/bin/node',
    '.asdf/shims/t-asdf': '.tool-versions',
    '.volta/bin/t-volta': '.volta/tools/image/node/22/bin/node',
    'homebrew/bin/t-brew': 'homebrew/Cellar/jq/1.7/lib/jq',
    'sdk/go1/bin/t-go': 'sdk/go1/pkg/tool/compile',
    'miniconda3/bin/t-conda': 'miniconda3/conda-meta/history',
    'app/bin/t-app': 'app/lib/app.rb',
    '.docker/bin/t-docker': '.docker/bin/helper',
    'bin/t-own': 'bin/helper',
  };
  const linked = {
    '.local/share/uv/tools/ruff/bin/t-uv': '.local/share/uv/python/3.12/lib/os.py',
    '.bun/install/global/node_modules/one/t-bun': '.bun/install/global/node_modules/two/index.js',
  };
  const secret = [
    ...['.npmrc', '.ssh/id_ed25519', '.cargo/credentials.toml', '.nvm/versions/node/v22/etc/npmrc', '.pyenv/.npmrc'],
    ...['.pyenv/versions/3.12/pip.conf', 'miniconda3/.condarc', 'homebrew/var/db', 'app/.env', 'app/config/master.key'],
    ...[
      '.docker/config.json',
      '.local/share/keyrings/login',
      '.local/share/uv/credentials/credentials.toml',
      'bin/.env',
    ],
  ];
  const tools = Object.entries({ ...needed, ...linked });
  const files = [
    ...tools.flatMap(([tool, path]) => [
      [tool, uses(path)],
      [path, 'works\n'],
    ]),
    ...[...secret, '.local/share/uv/python/3.12/bin/python3'].map((path) => [path, '#!secret']),
  ];
  const p = project(Object.fromEntries(files.map(([path, text]) => [`../home/${path}`, text])));
  const home = p.env.HOME;
  link(p, {
    '../home/.local/bin/t-uv': '../share/uv/tools/ruff/bin/t-uv',
    '../home/.local/share/uv/tools/ruff/bin/python': `${home}/.local/share/uv/python/3.12/bin/python3`,
    '../home/.bun/bin/t-bun': '../install/global/node_modules/one/t-bun',
  });
  const entries = [...Object.keys(needed).map(dirname), '.local/bin', '.bun/bin', '', '..'].map((at) => join(home, at));
  const env = { HOME: home, PATH: [...entries, '.', '', '/usr/bin', '/bin'].join(':') };
  const layout = agentLayout({}, { env, programs: [], home, root: p.root, isPlanted: () => false });
  const [bwrap, ...flags] = sandboxed({ of: 'agent', network: 'none', mounts: arrangeMounts('agent', layout) }, '/');
  const script = [...tools.map(([tool]) => tool.split('/').at(-1)), readable(secret.map((path) => `~/${path}`))];

  const output = execFileSync(bwrap, [...flags, '/bin/sh', '-c', script.join('\n')], { env, encoding: 'utf8' });

  expect(output).toBe('works\n'.repeat(tools.length));
});

test('an agent gets the masked copy of a file unless it was given its secret, and nothing that is not sealed yet', async () => {
  const write = 'echo "$ONE" > "$STEP_OUTPUT_DIR/one"; echo "$ONE $TWO" > "$STEP_OUTPUT_DIR/both"';
  const read = 'cat "$MADE/one" "$MADE/both" | rev';
  const env = { MADE: '${{ steps.make.dir }}' };
  const until = (name: string) => `until [ -e "$RUN_WORKSPACE/${name}" ]; do sleep 0.02; done`;
  const beside = [
    { run: `${write}; touch "$RUN_WORKSPACE/written"; ${until('read')}`, secrets: ['ONE', 'TWO'] },
    agent('beside', `${until('written')}; cat "$RUN_WORKSPACE"/../steps/*/out/one | rev; touch "$RUN_WORKSPACE/read"`),
  ];
  const steps = [
    { id: 'make', run: write, secrets: ['ONE', 'TWO'] },
    agent('none', read, { env }),
    agent('one', read, { env, secrets: ['ONE'] }),
    { parallel: 2, steps: beside },
  ];

  const run = await workflow({ steps }, { ...SETTINGS, '.env': 'ONE=first-secret\nTWO=other-secret' }).json(
    'run',
    'main',
  );

  expect(['none', 'one', 'beside'].map((id) => printed(run, id))).toEqual([
    '***\n*** ***',
    'terces-tsrif\n*** ***',
    '***',
  ]);
});

test("an agent reads what a parent or a child hands it, and not an unrelated run's path that a step printed", async () => {
  const make = (text: string) => ({ id: 'make', run: `echo ${text} > "$STEP_OUTPUT_DIR/file"` });
  const child = {
    inputs: { given: { type: 'string' } },
    outputs: { made: '${{ steps.make.dir }}', read: '${{ steps.read.text }}' },
    steps: [agent('read', 'cat "$GIVEN/file"', { env: { GIVEN: '${{ inputs.given }}' } }), make('child')],
  };
  const env = {
    CHILD: '${{ steps.child.json.made }}',
    READ: '${{ steps.child.json.read }}',
    OLD: '${{ steps.find.text }}',
  };
  const steps = [
    { id: 'find', run: 'printf %s "$RUN_WORKSPACE"/../../*/steps/make*/out | xargs realpath' },
    make('parent'),
    { id: 'child', workflow: 'child', inputs: { given: '${{ steps.make.dir }}' } },
    agent('read', 'echo $READ; cat "$CHILD/file"; test -n "$OLD"; cat $OLD/file 2>/dev/null || echo unseen', { env }),
  ];
  const others = { 'workflows/child/workflow.yaml': child, 'workflows/old/workflow.yaml': { steps: [make('old')] } };
  const p = workflow({ steps }, { ...SETTINGS, ...others });
  await p.cli('run', 'old');

  expect(printed(await p.json('run', 'main'), 'read')).toBe('parent\nchild\nunseen');
});

test("a link that a step planted widens no grant and leads no prompt astray, while the user's own is followed", async () => {
  const plant = 'ln -s ~/.ssh planted; ln -s ~/.ssh "$STATE_DIR/planted"; ln -s ~/.ssh/key knowledge/planted.md';
  const refused = [
    { reads: ['planted'] },
    { reads: ['$STATE_DIR/planted/key'] },
    { writes: ['planted'] },
    { workdir: 'planted' },
  ];
  const steps = [
    { run: plant },
    ...refused.map((keys, index) => agent(`refused-${index}`, 'true', { ...keys, on_error: 'continue' })),
    agent('own', 'cd "$WORKFLOW_DIR"; cat linked/a knowledge/*.md 2>/dev/null || true', { reads: ['linked'] }),
  ];
  const files = { '../home/.ssh/key': 'private key', '../home/notes/a': 'notes ', '../home/guide.md': 'guide' };
  const p = workflow({ steps }, { ...SETTINGS, ...files });
  link(p, {
    'workflows/main/linked': p.path('../home/notes'),
    'workflows/main/knowledge/own.md': p.path('../home/guide.md'),
  });

  const run = await p.json('run', 'main');

  expect(run.steps.slice(1, -1).map(({ error }) => error)).toEqual(
    refused.map(() => expect.stringContaining('a link that a step may have made')),
  );
  expect(printed(run, 'own')).toBe('notes guide');
  expect(promptsOf(run.steps.at(-1))[0]).toContain('guide');
  expect(promptsOf(run.steps.at(-1))[0]).not.toContain('private key');
});
