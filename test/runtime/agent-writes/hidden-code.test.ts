import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { runInProcess } from '../../support/in-process.ts';
import { has, needs } from '../../support/needs.ts';
import { workflow } from '../../support/project.ts';
import { bareRemote } from '../../support/remotes.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { sqliteTest } from '../../support/stores.ts';
import { forEachUser } from '../../support/users.ts';

beforeEach((context) => needs(context, HAS_SANDBOX, 'bubblewrap'));

const SETTINGS = { 'countersign.yaml': { agents: { default: { command: 'eval "$DO"' } } } };
/** Writes a program that leaves a mark in the home folder, which only an unconfined script can do. */
const PLANT = 'echo \'touch "$HOME/mark"\' | tee';
const GIT = 'git -c user.name=t -c user.email=t@example.com -c protocol.file.allow=always';
const NOTE = /Code that an agent wrote .* was hidden/;

const scripts = (commands, more = {}) =>
  Object.entries(commands).map(([id, run]) => ({ id, run, on_error: 'continue', ...more }));
const idsWhere = ({ steps }, isChosen) => steps.filter(isChosen).map(({ id }) => id);

forEachUser((asUser) => {
  test("a script cannot run an agent's code by a route that its source does not show, and keeps the data", async () => {
    const many = 'many/$(seq -s ".sh many/" 70).sh';
    const write = `mkdir many; ${PLANT} job.sh ${many} alias.txt; ln -s alias.txt alias.sh; ln -s /bin/sh shell; echo hi > notes.md`;
    const refused = {
      pointer: 'sh "$(cat pointer)/job.sh"',
      glob: 'cd "$(cat pointer)"; for file in j*.sh; do . ./"$file"; done',
      search: 'PATH="$(cat pointer):$PATH" bash job.sh',
      folder: 'sh "$(cat pointer)/many/7.sh"',
      link: 'sh "$(cat pointer)/alias.sh"',
      printed: 'echo "$STATE_DIR/job.sh" | xargs sh',
      copy: 'sh "$(cat copied)/job.sh"',
    };
    const p = workflow(
      {
        steps: [
          { run: 'echo "$STATE_DIR" > pointer' },
          { prompt: 'Write.', writes: '$STATE_DIR', env: { DO: `cd "$STATE_DIR"; ${write}` } },
          ...scripts({
            data: 'grep hi "$(cat pointer)/notes.md"; date > "$(cat pointer)/own"; touch ~/free',
            publish: 'grep mark "$STATE_DIR"/j*.sh; tar cf /dev/null "$STATE_DIR"; date',
            copying: 'cp -r "$STATE_DIR" ~/copy; echo "$HOME/copy" > copied',
            ...refused,
            swallowed: 'sh "$(cat pointer)/job.sh" || true',
            evaluated: 'eval "$(cat "$STATE_DIR/job.sh")" || true',
            removing: 'rm -r "$STATE_DIR/job.sh" "$STATE_DIR/many"',
          }),
        ],
      },
      SETTINGS,
    );

    const run = await asUser(p).json('run', 'main');

    expect([p.exists(join(p.env.HOME, 'mark')), p.exists(join(p.env.HOME, 'free'))]).toEqual([false, true]);
    expect(idsWhere(run, ({ status }) => status === 'failed')).toEqual(Object.keys(refused));
    expect(idsWhere(run, ({ error }) => NOTE.test(error))).toEqual(Object.keys(refused));
    expect(idsWhere(run, ({ concerns }) => NOTE.test(concerns.join()))).toEqual(['swallowed']);
    expect(idsWhere(run, ({ confined_like }) => confined_like)).toEqual(['evaluated']);
  });

  test('a script that comes upon hidden code fails, and does not pack a folder without it', async (context) => {
    needs(context, has('python3'), 'python3');
    const write = `mkdir few many; ${PLANT} few/job.sh many/$(seq -s ".sh many/" 70).sh; echo hi > few/notes.md`;
    const packing = (folder) => ({
      [`tar-${folder}`]: `sh own.sh; tar cf ~/${folder}.tar -C "$(cat pointer)/${folder}" .`,
      [`find-${folder}`]: `sh own.sh; find "$(cat pointer)/${folder}" -type f -exec cat {} +`,
      [`zip-${folder}`]: `python3 pack.py "$(cat pointer)/${folder}"`,
    });
    const commands = { ...packing('few'), ...packing('many') };
    const steps = [
      { run: 'echo "$STATE_DIR" > pointer' },
      { prompt: 'Write.', writes: '$STATE_DIR', env: { DO: `cd "$STATE_DIR"; ${write}` } },
      ...scripts(commands),
    ];
    const pack = 'import os, shutil, sys\nshutil.make_archive(os.path.expanduser("~/all"), "zip", sys.argv[1])';
    const p = workflow({ steps }, { ...SETTINGS, 'workflows/main/own.sh': 'true', 'workflows/main/pack.py': pack });

    const run = await asUser(p).json('run', 'main');

    expect(idsWhere(run, ({ error }) => NOTE.test(error))).toEqual(Object.keys(commands));
    const refusals = (await p.json('logs', run.id)).filter(({ stderr }) => /Permission denied/.test(stderr));
    expect(refusals).toHaveLength(Object.keys(commands).length);
  });
});

sqliteTest(
  "scripts can deliver and replace an agent's code, and are not told of code that they never used",
  async () => {
    const reader = "const fs = require('fs'), dir = fs.readFileSync(0, 'utf8'); fs.readFileSync(`${dir}/chart.js`)";
    const stdin = '${{ steps.draft.dir }}';
    const write = `cd "$STEP_OUTPUT_DIR"; ${PLANT} chart.js Makefile "$STATE_DIR/.seen" "$STATE_DIR/job.sh"`;
    const delivering = scripts(
      { program: 'node "$WORKFLOW_DIR/read.cjs"', refused: 'read -r d; sh "$d/chart.js"' },
      { stdin },
    );
    const others = scripts({
      login: 'eval "$(env printf A=1)"; cp "$STATE_DIR/job.sh" ~/site.txt',
      archive: 'tar cf ~/all.tar -C "$(cat pointer)" .; tar xOf ~/all.tar ./job.sh | grep mark',
      replace: 'date >> "$STATE_DIR/.seen"; echo true > ~/job.sh; cp ~/job.sh "$STATE_DIR"',
      noisy: 'date; echo "Skipping Makefile" >&2',
    });
    const steps = [
      { run: 'echo "$STATE_DIR" > pointer' },
      { id: 'draft', prompt: 'Write.', writes: '$STATE_DIR', env: { DO: write } },
      ...delivering,
      ...scripts({ declared: 'head "$(cat pointer)/job.sh"; date' }, { reads: ['$STATE_DIR'] }),
      ...others,
    ];
    const p = workflow(
      { steps },
      {
        ...SETTINGS,
        'workflows/main/read.cjs': reader,
        'workflows/other/workflow.yaml': { steps: [{ run: 'sh missing.sh || exit 3' }] },
      },
    );

    const run = await p.json('run', 'main');

    expect(idsWhere(run, (step) => step.error || step.confined_like || step.concerns.length > 0)).toEqual(['refused']);
    expect(p.exists(join(p.env.HOME, 'mark'))).toBe(false);
    expect((await p.json('run', 'other')).steps[0].error).toMatch(/^It exited with code 3.*$/);
  },
);

sqliteTest("after a git approval, no hook or unknown tool reaches the agent's ignored code", async () => {
  const p = workflow('', SETTINGS);
  const workdir = join(p.scratch, 'repo');
  const hook = '#!/bin/sh\nsh node_modules/a.sh; sh sub/build/a.sh; sh approved.sh\n';
  p.write({ [join(workdir, '.gitignore')]: 'node_modules\n', [join(p.scratch, 'sub/.gitignore')]: 'build\n' });
  const setUp = `(cd ../sub; git init -q; git add .; ${GIT} commit -qm a); git init -q; ${GIT} submodule -q add ../sub
    ${GIT} commit -qm a; printf %s '${hook}' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`;
  const write = `mkdir node_modules sub/build __pycache__; ${PLANT} node_modules/a.sh sub/build/a.sh __pycache__/a.cpython-312.pyc
    mkdir .venv; echo '*' > .venv/.gitignore; touch .venv/activate.sh
    echo 'touch "$HOME/free"' > approved.sh`;
  const steps = [
    { run: setUp, workdir },
    { prompt: 'Write.', workdir, env: { DO: write } },
    { checkpoint: 'Good?', reviews: [{ git: workdir }] },
    ...scripts(
      { hook: 'git hook run pre-commit', status: '! git status --short | grep venv', clean: 'git clean -fdX' },
      { workdir },
    ),
  ];

  const run = await (await runInProcess(p.write({ 'workflows/main/workflow.yaml': { steps } }))).answer('approve');

  expect([run.status, idsWhere(run, (step) => step.status !== 'succeeded' || step.confined_like)]).toEqual([
    'succeeded',
    [],
  ]);
  expect([p.exists(join(p.env.HOME, 'mark')), p.exists(join(p.env.HOME, 'free'))]).toEqual([false, true]);
  expect(['node_modules', '__pycache__/a.cpython-312.pyc'].filter((name) => p.exists(workdir, name))).toEqual([]);
});

test("an agent's code is followed when it moves the folder, and into a later run that is given its path", async () => {
  const agent = (DO) => ({ prompt: 'Write.', env: { DO: `cd "$RUN_WORKSPACE"; ${DO}` } });
  const moved = scripts({ moved: 'sh "$RUN_WORKSPACE/new/job.sh"' });
  const later = scripts({ named: 'sh "$FOLDER/job.sh"' }, { env: { FOLDER: '${{ inputs.folder }}' } });
  const p = workflow(
    { steps: [agent(`mkdir old; ${PLANT} old/job.sh`), agent('mv old new'), ...moved] },
    { ...SETTINGS, 'workflows/next/workflow.yaml': { inputs: { folder: {} }, steps: later } },
  );

  const first = await p.json('run', 'main');
  const second = await p.json('run', 'next', '-i', `folder=${p.path('.countersign/runs', first.id, 'workspace/new')}`);

  expect([first, second].map((run) => idsWhere(run, (step) => step.confined_like))).toEqual([['moved'], ['named']]);
  expect(p.exists(join(p.env.HOME, 'mark'))).toBe(false);
});

test('a finally script cannot open rejected content by a path that it computes', async () => {
  const send = 'cat "$(cat pointer)"';
  const p = workflow({
    steps: [
      { id: 'draft', run: 'echo draft > "$STEP_OUTPUT_DIR/it"; echo "$STEP_OUTPUT_DIR/it" > pointer' },
      { checkpoint: 'Send?', reviews: ['draft'] },
    ],
    finally: [...scripts({ send }), ...scripts({ asked: send }, { when: "run.status != 'running'" })],
  });
  const failures = async (option) =>
    (await (await runInProcess(p)).answer(option)).steps.flatMap(({ id, error }) => (error ? `${id}: ${error}` : []));

  expect(await failures('reject')).toContainEqual(expect.stringMatching(/^send: .*not approved, so it was hidden/s));
  expect(await failures('reject')).not.toContainEqual(expect.stringMatching(/^asked/));
  expect(await failures('approve')).toEqual([]);
});

sqliteTest("a script's failure is not blamed on the code in a checkout that it never named", async () => {
  const p = workflow('', SETTINGS);
  const steps = [
    { id: 'repo', checkout: bareRemote(p, 'site', { 'a.txt': 'a' }).bare },
    { prompt: 'Write.', workdir: '${{ steps.repo.folder }}', env: { DO: `${PLANT} job.sh` } },
    { run: 'sh missing.sh || exit 1' },
  ];
  p.write({ 'workflows/main/workflow.yaml': { steps } });

  expect((await p.json('run', 'main')).steps.at(-1).error).toMatch(/^It exited with code 1.*$/);
});
