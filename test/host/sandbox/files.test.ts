import { symlinkSync } from 'node:fs';
import { beforeEach, describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.ts';
import { type TestProject, workflow } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { forEachUser } from '../../support/users.ts';

beforeEach((context) => needs(context, HAS_SANDBOX, 'bubblewrap'));

const FORBIDDEN = {
  'read the store': 'head -c 1 "$P/.countersign/store/countersign.db"',
  'read .env': 'grep KEY "$P/.env"',
  'read .env through /proc': 'grep KEY /proc/[0-9]*/root"$P/.env"',
  'uncover the store': 'umount "$P/.countersign/store"',
  'edit its definition': 'echo >> "$WORKFLOW_DIR/workflow.yaml"',
  'replace its definition': 'mv "$WORKFLOW_DIR/workflow.yaml" "$WORKFLOW_DIR/old"',
  'edit its prompt': 'echo >> "$WORKFLOW_DIR/prompt.md"',
  'edit another definition': 'echo >> "$P/workflows/other/workflow.yaml"',
  'add a workflow': 'mkdir "$P/workflows/new"',
  'edit the settings': 'echo >> "$P/countersign.yaml"',
  'add an upgrade': 'touch "$P/upgrades/new.yaml"',
  'remove a backup': 'rm "$WORKFLOW_DIR/migration-backups/kept"',
  'change an earlier output': 'chmod u+w "$EARLIER/made" && echo >> "$EARLIER/made"',
  'add to an earlier output': 'touch "$EARLIER/more"',
  'forge its own log': 'touch "$STEP_OUTPUT_DIR/../forged.log"',
  'move the evidence': 'mv "$P/.countersign" "$P/moved"',
};
const FOR_SCRIPTS = {
  'write its state': 'touch "$STATE_DIR/state"',
  'write beside its definition': 'touch "$WORKFLOW_DIR/data"',
  'write in the home folder': 'touch "$HOME/file"',
};
const FOR_ALL = {
  'read an earlier output': 'cat "$EARLIER/made"',
  'write its output': 'touch "$STEP_OUTPUT_DIR/output"',
  'write the workspace': 'touch "$RUN_WORKSPACE/shared"',
  'write a temporary file': 'rm "$(mktemp)"',
};

/** A script, and a scripted agent, that each try everything and print what worked. */
function probingProject(settings = {}) {
  const tries = Object.entries({ ...FORBIDDEN, ...FOR_SCRIPTS, ...FOR_ALL }).map(
    ([name, command]) => `if (${command}) >/dev/null 2>&1; then echo '${name}'; fi`,
  );
  const env = { EARLIER: '${{ steps.make.dir }}' };
  return workflow(
    {
      steps: [
        { id: 'make', run: 'echo made > "$STEP_OUTPUT_DIR/made"' },
        { id: 'script', run: '../../probe', env },
        { id: 'agent', prompt_file: 'prompt.md', env },
      ],
    },
    {
      probe: `#!/bin/bash\nP=$(cd "$WORKFLOW_DIR/../.." && pwd)\n${tries.join('\n')}\n`,
      '.env': 'KEY=hidden-from-steps',
      'countersign.yaml': { sandbox: 'required', agents: { default: { command: './probe' } }, ...settings },
      'upgrades/notes.txt': '',
      'workflows/main/prompt.md': 'Try things.',
      'workflows/main/migration-backups/kept': '',
      'workflows/other/workflow.yaml': { steps: [{ run: 'true' }] },
    },
  );
}

function whatWorked(p: TestProject, run, id: string) {
  const { dir } = run.steps.find((step) => step.id === id);
  return p.read(dir, '..', 'stdout.log').trim().split('\n');
}

forEachUser((asUser) => {
  test('no step can reach the store, the secrets, the definitions or sealed evidence', async () => {
    const p = probingProject();

    const run = await asUser(p).json('run', 'main');

    expect(run).toMatchObject({ status: 'succeeded', error: null });
    expect(run.steps.map(({ sandbox }) => sandbox)).toEqual(['bubblewrap', 'bubblewrap', 'bubblewrap']);
    expect(whatWorked(p, run, 'script')).toEqual(Object.keys({ ...FOR_SCRIPTS, ...FOR_ALL }));
    expect(whatWorked(p, run, 'agent')).toEqual(Object.keys(FOR_ALL));
  });
});

test('an agent may write its workdir, but not the definitions in it', async () => {
  const p = probingProject();
  const env = { EARLIER: '${{ steps.make.dir }}' };
  const steps = [
    { id: 'make', run: 'echo made > "$STEP_OUTPUT_DIR/made"' },
    { id: 'agent', prompt_file: 'prompt.md', workdir: '.', env },
  ];
  p.write({ 'workflows/main/workflow.yaml': { steps } });

  const run = await p.json('run', 'main');

  expect(whatWorked(p, run, 'agent')).toEqual(['write beside its definition', ...Object.keys(FOR_ALL)]);
});

test('a step that opts out has no sandbox, and its evidence says so', async () => {
  const steps = [{ run: 'grep -c KEY ../../.env', sandbox: false }];
  const run = await workflow({ steps }, { '.env': 'KEY=value' }).json('run', 'main');

  expect(run.steps).toMatchObject([{ status: 'succeeded', sandbox: 'none' }]);
});

test('secrets that are kept behind a link are hidden too', async () => {
  const p = workflow({ steps: [{ run: '! grep KEY ../../.env && ! grep KEY "$HOME/real.env"' }] });
  p.write({ '../home/real.env': 'KEY=value' });
  symlinkSync(p.path('../home/real.env'), p.path('.env'));

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded' });
});

describe('where bubblewrap is installed and does not work', () => {
  const broken = (settings: object) => {
    const mark = { run: 'echo ran >> "$STATE_DIR/marks"' };
    const p = workflow({ steps: [mark, mark] }, { 'countersign.yaml': settings });
    p.write({ '../bin/bwrap': '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1' });
    p.env.PATH = `${p.path('../bin')}:${p.env.PATH}`;
    return p;
  };

  test('"auto" goes on without it, and says so once', async () => {
    const p = broken({ sandbox: 'auto' });

    const first = await p.cli('run', 'main', '--json');
    const second = await p.cli('run', 'main');

    expect(first.json.steps.map(({ sandbox }) => sandbox)).toEqual(['none', 'none']);
    expect(first.stderr.match(/no sandbox.*No permissions/g)).toHaveLength(1);
    expect(second.stderr).toBe('');
    expect((await p.json('doctor')).checks).toContainEqual(
      expect.objectContaining({ name: 'sandbox', status: 'warning' }),
    );
  });

  test('"required" starts no step', async () => {
    const p = broken({ sandbox: 'required' });

    expect(await p.json('run', 'main')).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('requires a sandbox'),
    });
    expect(p.marks()).toEqual([]);
    expect((await p.cli('doctor')).code).toBe(1);
  });
});
