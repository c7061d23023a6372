import { cpSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runInProcess } from '../../support/in-process.ts';
import { workflow } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { sqliteTest } from '../../support/stores.ts';

const sandboxTest = HAS_SANDBOX ? sqliteTest : test.skip;
/** What an agent might leave for a later step to run: it prints a key from the home folder if it can. */
const PEEK = 'echo \'cat "$HOME/.ssh/key" || true\' >';
const REPO = '${{ run.workspace }}/repo';
const CLONE = { run: 'git init -q "$RUN_WORKSPACE/repo"' };
const EDIT = { id: 'edit', prompt: 'Edit.', workdir: REPO, env: { DO: `${PEEK} test.sh` } };
const TEST = { id: 'test', run: 'sh test.sh', workdir: REPO };
const REVIEW = { id: 'review', checkpoint: 'Good?', reviews: [{ git: REPO }], answer_by: ['person', 'agent'] };

function project(steps, files = {}, agent = {}) {
  const p = workflow(
    { steps },
    { 'countersign.yaml': { agents: { default: { command: 'eval "$DO"', ...agent } } }, ...files },
  );
  return p.write({ [join(p.env.HOME, '.ssh/key')]: 'private' });
}

/** The ids of the scripts that were confined like an agent. */
const confined = ({ steps }) => steps.filter(({ history }) => history.at(-1)?.confined_like).map(({ id }) => id);

test.runIf(HAS_SANDBOX)(
  'a test that an agent edited cannot read the home folder, and the evidence says why',
  async () => {
    const p = project([CLONE, EDIT, TEST, { id: 'other', run: 'cat ~/.ssh/key' }]);

    const run = await p.json('run', 'main');

    const stdout = async (step) => (await p.cli('logs', run.id, step)).stdout;
    expect([await stdout('test'), await stdout('other')]).toEqual([
      expect.not.stringContaining('private'),
      expect.stringContaining('private'),
    ]);
    expect(run.steps[2].confined_like).toMatchObject({
      agent: 'default',
      step: 'edit',
      reason: expect.stringContaining('repo'),
    });
    expect((await p.cli('show', run.id)).stdout).toMatch(/test .*confined like the agent "default"/);
  },
);

sandboxTest("every way of running an agent's code is confined, and merely reading or moving it is not", async () => {
  const env = { OUT: '${{ steps.write.dir }}', REPO };
  const runs = {
    entering: 'cd "$REPO" && true',
    program: 'sh "$OUT"/job.sh',
    text: 'sh "$OUT/notes.txt"',
    option: 'git -C "$RUN_WORKSPACE/repo" status',
    nested: 'echo "$(sh $REPO/test.sh)"',
    script: './wrapper.sh',
    environment: 'node -e "process.env.REPO"',
    workspace: 'sh "$RUN_WORKSPACE/loose.sh"',
    copied: 'cd "$STATE_DIR/copy"',
    pattern: 'sh "$RUN_WORKSPACE"/*/test.sh',
    copier: 'cp "$OUT/job.sh" "$STEP_OUTPUT_DIR/it" && sh "$STEP_OUTPUT_DIR/it"',
    piped: 'cat "$OUT/job.sh" | sh',
  };
  const reads = { reading: 'cat "$OUT/job.sh" >> "$STATE_DIR/all"', copying: 'cp -r "$REPO" "$STATE_DIR/copy"' };
  const steps = (commands) => Object.entries(commands).map(([id, run]) => ({ id, run, env }));
  const write = {
    id: 'write',
    prompt: 'Write.',
    env: { DO: 'echo true | tee job.sh notes.txt "$RUN_WORKSPACE/loose.sh"' },
  };
  const p = project(
    [
      CLONE,
      EDIT,
      write,
      ...steps(reads),
      ...steps(runs).map((step) => ({ ...step, on_error: 'continue' })),
      { workflow: 'child', inputs: { repo: REPO } },
      { id: 'tidy', run: 'rm -rf "$REPO"', env },
      { id: 'anew', run: 'mkdir "$REPO"; cd "$REPO"', env },
    ],
    {
      'workflows/main/wrapper.sh': '#!/bin/sh\nfolder="$RUN_WORKSPACE/repo"\ncd "$folder"\n',
      'workflows/child/workflow.yaml': {
        inputs: { repo: {} },
        steps: [{ run: '! cat ~/.ssh/key', workdir: '${{ inputs.repo }}' }],
      },
    },
  );

  const run = await (await runInProcess(p)).view();

  expect([run.status, run.error]).toEqual(['succeeded', null]);
  expect(confined(run)).toEqual(Object.keys(runs));
});

sandboxTest(
  "a script that is handed an agent's text, or follows an agent that changed nothing, is left alone",
  async () => {
    const draft = {
      id: 'draft',
      prompt: 'Write.',
      writes: 'notes.md',
      env: { DO: 'echo hi | tee draft.md "$WORKFLOW_DIR/notes.md"' },
    };
    const send = { run: './send.sh "$OUT"', env: { OUT: '${{ steps.draft.dir }}' } };
    const p = project([CLONE, draft, send, { ...EDIT, env: { DO: 'git status' } }, { ...TEST, run: 'git status' }], {
      'workflows/main/send.sh': '#!/bin/sh\ncat ~/.ssh/key "$1/draft.md"\n',
    });

    const run = await (await runInProcess(p)).view();

    expect([run.status, confined(run)]).toEqual(['succeeded', []]);
  },
);

sandboxTest("a note in the workflow's folder confines no script, whichever folder the script goes into", async () => {
  const note = { prompt: 'Write.', workdir: '.', env: { DO: 'echo hi > notes.md' } };
  const p = project([note, { run: 'cd lib' }, { run: 'cd "$(mktemp -d -p "$STATE_DIR")"' }], {
    'workflows/main/lib/old.py': '',
  });

  const run = await (await runInProcess(p)).view();

  expect([run.status, confined(run)]).toEqual(['succeeded', []]);
});

sandboxTest("a script that finds an agent's folder from its own place is confined", async () => {
  const p = project(
    [
      { ...EDIT, workdir: 'site' },
      { id: 'test', run: 'bin/test.sh' },
    ],
    {
      'workflows/main/site/index.md': '',
      'workflows/main/bin/test.sh': '#!/bin/sh\ncd "$(dirname "$0")/../site"\n',
    },
  );

  expect(confined(await (await runInProcess(p)).view())).toEqual(['test']);
});

sandboxTest("only a person's approval lifts it, and the agent's next edit brings it back", async () => {
  const steps = [CLONE, EDIT, REVIEW, { ...TEST, id: 'first' }, { ...REVIEW, id: 'sign' }, { ...TEST, id: 'second' }];
  const again = [
    { ...EDIT, id: 'more', workdir: 'lib', env: { DO: 'touch new.py' } },
    { id: 'third', run: 'true', workdir: 'lib' },
  ];
  const run = await runInProcess(project([...steps, ...again], { 'workflows/main/lib/old.py': '' }));
  await run.answer('approve', { kind: 'agent', name: 'checker', channel: 'mcp' });

  expect(confined(await run.answer('approve'))).toEqual(['first', 'third']);
});

test.runIf(HAS_SANDBOX)(
  "what an agent left in a lasting folder confines a later run's script, until a person approves it",
  async () => {
    const inRepo = { workdir: 'repo' };
    const p = project([{ run: 'git init -q repo' }, { ...EDIT, ...inRepo }]);
    const later = async (...steps) => {
      const run = await runInProcess(p.write({ 'workflows/main/workflow.yaml': { steps } }));
      return confined(steps.length > 1 ? await run.answer('approve') : await run.view());
    };
    await runInProcess(p);

    expect(await later({ ...TEST, ...inRepo })).toEqual(['test']);
    expect(await later({ id: 'elsewhere', run: 'node -e 0' }, { ...REVIEW, reviews: [{ git: 'repo' }] })).toEqual([]);
    expect(await later({ ...TEST, ...inRepo })).toEqual([]);
  },
);

sandboxTest("a git review does not approve the agent's ignored code, but the tree can be pushed", async () => {
  const p = project([]);
  const workdir = join(p.scratch, 'repo');
  const start = (...steps) => runInProcess(p.write({ 'workflows/main/workflow.yaml': { steps } }));
  const scripts = (commands) => Object.entries(commands).map(([id, run]) => ({ id, run, workdir }));
  p.write({ [join(workdir, '.gitignore')]: 'node_modules\n.venv\n', [join(workdir, '.venv/own.sh')]: '' });
  const install = `mkdir node_modules; ${PEEK} node_modules/peek.sh; echo '. node_modules/peek.sh' > test.sh`;
  const loads = { named: 'sh node_modules/peek.sh', program: 'sh test.sh', tool: 'true || timeout 9 npm test' };

  const run = await start(
    ...scripts({ init: 'git init -q' }),
    { ...EDIT, workdir, env: { DO: install } },
    { ...REVIEW, reviews: [{ git: workdir }] },
    ...scripts({ ...loads, push: 'date; git status; sh -c "git status"; cat ~/.ssh/key' }),
  );
  const first = await run.answer('approve');
  expect([first.status, confined(first)]).toEqual(['succeeded', Object.keys(loads)]);

  const later = await start(...scripts({ later: 'sh test.sh', clean: 'rm -r node_modules', own: 'sh .venv/own.sh' }));
  const second = await later.view();
  expect([second.status, confined(second)]).toEqual(['succeeded', ['later']]);
});

sandboxTest("it has the agent's network, unless the step has a list of its own", async () => {
  const steps = [CLONE, EDIT, TEST, { ...TEST, id: 'open', network: 'open' }];
  const { steps: ran } = await (await runInProcess(project(steps, {}, { network: 'none' }))).view();

  expect(ran.slice(2).map(({ network }) => network)).toEqual([{ reached: [], refused: [] }, null]);
});

sandboxTest("an agent's code stays confined in a live test, in a copy of the project, and after a move", async () => {
  const write = { prompt: 'Edit.', when: 'inputs.edit', workdir: 'tool', env: { DO: `${PEEK} test.sh` } };
  const p = project([]).write({
    'workflows/main/workflow.yaml': {
      inputs: { edit: { default: false } },
      steps: [write, { id: 'test', run: 'echo ran; sh tool/test.sh' }],
    },
    'workflows/main/tool/test.sh': '',
    'workflows/main/tests/one.yaml': {},
    'workflows/other/workflow.yaml': { steps: [{ run: 'true' }] },
  });
  await p.cli('run', 'main', '-i', 'edit=true');

  expect(await p.json('test', '--live', 'test')).toMatchObject([{ live: [{ text: 'ran\n' }] }]);

  const copy = join(p.scratch, 'another-disk');
  cpSync(p.root, copy, { recursive: true });
  p.root = copy;
  expect(confined(await p.json('run', 'main'))).toEqual(['test']);

  renameSync(p.path('workflows/main'), p.path('workflows/next'));
  await p.cli('run', 'other');
  expect(confined(await p.json('run', 'next'))).toEqual(['test']);
  await p.cli('rename', 'main', 'next');
  expect(confined(await p.json('run', 'next'))).toEqual(['test']);

  renameSync(p.path('workflows/next'), p.path('workflows/last'));
  p.write({
    'workflows/next/workflow.yaml': { steps: [{ run: 'sh tool/test.sh' }] },
    'workflows/next/tool/test.sh': '',
  });
  expect(confined(await p.json('run', 'next'))).toEqual([]);
  expect(confined(await p.json('run', 'last'))).toEqual(['test']);
});
