import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { beforeEach, describe, expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { type TestProject, workflow } from '../support/project.ts';
import { HAS_SANDBOX, processesNamed, processesWith } from '../support/sandbox.ts';
import { WARM_UP } from '../support/steps.ts';
import { until } from '../support/wait.ts';

beforeEach((context) => needs(context, process.platform === 'linux', 'Linux'));

/** All that a step can see of how it was started. The first line says how that was. */
const DESCRIBE = `
tr '\\0' '\\n' < /proc/$PPID/cmdline | sed -n 1,2p | xargs
env -0 | sort -z | grep -zvE '^(STEP_OUTPUT_DIR|COUNTERSIGN_(STEP_KEY|ATTEMPT))=' | tr '\\0' '\\n'
echo "$0 $- $# $SHLVL $LINENO $(umask) $(pwd -P)"; shopt -p; trap -p; ulimit -a
grep -E '^(Sig(Blk|Ign)|Cap|NoNewPrivs)' /proc/self/status
ls /proc/self/fd; cat; touch "$STEP_OUTPUT_DIR/made"; echo "$COUNTERSIGN_ATTEMPT/out" | grep -cx "$STEP_OUTPUT_DIR"`;

const textOf = (p: TestProject, run, id: string) =>
  p.read(run.steps.findLast((step) => step.id === id).dir, '..', 'stdout.log');
/** Waits until the shell of a later step, which holds the marker, has been started. */
const awaitShell = (marker: string) =>
  `until grep -qs '${marker.replace(/^./, '[$&]')}' /proc/[0-9]*/cmdline; do sleep 0.02; done`;

describe.for([
  { sandbox: 'off', quickParent: 'countersign launcher --norc' },
  { sandbox: 'required', quickParent: '/bin/sh -s' },
])('with sandbox: $sandbox', ({ sandbox, quickParent }) => {
  beforeEach((context) => needs(context, sandbox === 'off' || HAS_SANDBOX, 'bubblewrap'));
  const project = (steps: object[]) => workflow({ steps }, { 'countersign.yaml': { sandbox }, '.env': 'KEY=secret' });

  test.for([
    ['nothing of its own', {}, true],
    ['odd values', { env: { A: '', B: ' *\t\n\n', C: 'é 😀 $(exit 1) "\'\\', D: '(1 2)', LC_ALL: 'C.UTF-8' } }, true],
    [
      'values that look like source',
      { env: { A: "';exit 1;'", B: '~', C: '`exit 1`\n}\n#', PWD: '/', OLDPWD: '~:~' } },
      true,
    ],
    ['stdin, a secret and a folder', { stdin: 'given', secrets: ['KEY'], workdir: '..' }, true],
    ["bash's own variables", { env: { RANDOM: 'a[$(exit 1)]', UID: '7', IFS: ':' } }, false],
    ['control characters', { env: { A: 'a\u001fb\u0001\u007f' } }, false],
    ['a large value', { env: { A: 'x'.repeat(100_000) } }, false],
  ] as const)('a late step with %s is started just as the first is', async ([, own, isQuick]) => {
    const p = project([{ id: 'first', run: DESCRIBE, ...own }, WARM_UP, { id: 'late', run: DESCRIBE, ...own }]);

    const run = await p.json('run', 'main');

    const [[plainParent, ...first], [parent, ...late]] = ['first', 'late'].map((id) => textOf(p, run, id).split('\n'));
    expect(run.status).toBe('succeeded');
    expect(late).toEqual(first);
    expect(parent).toEqual(isQuick ? quickParent : plainParent);
    expect(Object.keys(run.steps.at(-1).files)).toEqual(Object.keys(run.steps[0].files));
    expect((await p.cli('audit')).code).toBe(0);
  });

  test('a late step that fails or does not parse says why, and the next is unharmed', async () => {
    const failing = ['echo out; printf "\\033[31mbad\\033[0m" >&2; exit 3', 'if then', 'kill -KILL $$'];
    const p = project([WARM_UP, ...failing.map((run) => ({ run, on_error: 'continue' })), { id: 'z', run: 'echo z' }]);

    const run = await p.json('run', 'main');

    expect(run.steps.slice(-4, -1).map(({ error }) => error)).toEqual([
      'It exited with code 3: bad',
      expect.stringMatching(/code 2: .*syntax error/),
      'It exited with code 137 (SIGKILL).',
    ]);
    expect(textOf(p, run, 'z')).toBe('z\n');
  });

  test('what was got ready never runs unasked, and is gone when the run ends', async () => {
    const p = project([WARM_UP, { run: 'false' }, { run: 'echo ran >> "$STATE_DIR/marks"' }]);

    const run = await p.json('run', 'main');

    expect([run.status, p.marks(), processesWith(p.root)]).toEqual(['failed', [], []]);
    expect(readdirSync(p.path('.countersign/runs', run.id, 'steps')).filter((name) => name[0] === '.')).toEqual([]);
  });

  test('what was got ready goes with a killed runner', async () => {
    const name = randomUUID();
    const hang = `test -e "$STATE_DIR/again" || { touch "$STATE_DIR/again"; exec -a ${name} sleep 600; }`;
    const p = project([WARM_UP, { run: hang }, { run: 'echo ran >> "$STATE_DIR/marks"' }]);
    const runner = p.start('run', 'main');
    await until(() => processesNamed(name).length > 0);

    await runner.kill('SIGKILL');

    // With no sandbox the running step lives on, until the next owner ends it.
    await until(() => processesWith(p.root).length === (sandbox === 'off' ? 1 : 0));
    expect(p.marks()).toEqual([]);
    const run = await p.json('resume', (await p.json('runs'))[0].id);
    expect([run.status, p.marks(), processesWith(p.root)]).toEqual(['succeeded', ['ran'], []]);
    expect(readdirSync(p.path('.countersign/runs', run.id, 'steps')).filter((entry) => entry[0] === '.')).toEqual([]);
  });
});

describe('a shell that was started ahead', () => {
  const OFF = { 'countersign.yaml': { sandbox: 'off' } };

  test('is the one that runs, for the next step and for the next item', async () => {
    const marker = randomUUID();
    const others = `for p in /proc/[0-9]*; do [ \${p#/proc/} = $$ ] || ! grep -qs "ITEM=$((ITEM + 1))$MARK" $p/environ || echo \${p#/proc/}; done`;
    const run = `echo $$ >> "$STATE_DIR/ran"; [ $ITEM = 3 ] || until ${others} | grep . >> "$STATE_DIR/ahead"; do :; done`;
    const env = { ITEM: '${{ item }}', TAG: `ITEM=\${{ item }}${marker}`, MARK: marker };
    const p = workflow({ steps: [WARM_UP, { for_each: [1, 2, 3], steps: [{ run, env }] }] }, OFF);

    await p.cli('run', 'main');

    expect(p.marks('ahead')).toEqual(p.marks('ran').slice(1));
    expect(p.marks('ahead')).toHaveLength(2);
  });

  test('is not used if its folder has been replaced', async () => {
    const marker = randomUUID();
    const steps = [
      WARM_UP,
      { run: `${awaitShell(marker)}; rm -r work; mkdir work; echo new > work/file` },
      { id: 'late', run: `cat file # ${marker}`, workdir: 'work' },
    ];
    const p = workflow({ steps }, { ...OFF, 'workflows/main/work/file': 'old\n' });

    expect(textOf(p, await p.json('run', 'main'), 'late')).toBe('new\n');
  });
});

test('a step whose launcher is killed fails, and leaves nothing running', async () => {
  const name = randomUUID();
  const kill = { run: `kill -KILL $PPID; exec -a ${name} sleep 600`, on_error: 'continue' };
  const p = workflow({ steps: [WARM_UP, kill, { run: 'true' }] }, { 'countersign.yaml': { sandbox: 'off' } });

  const run = await p.json('run', 'main');

  expect(run.steps.slice(-2).map(({ exit_code }) => exit_code)).toEqual([137, 0]);
  expect(processesNamed(name)).toEqual([]);
});

describe('a sandbox that was set up ahead', () => {
  beforeEach((context) => needs(context, HAS_SANDBOX, 'bubblewrap'));

  test.for([
    ['replaced', { '.env': 'KEY=old' }],
    ['created', {}],
  ] as const)('is not used once .env has been %s', async ([, files]) => {
    // The wait lets the spares come up first. Were it too short, the test would only prove less.
    const edit = { run: 'sleep 0.3; echo KEY=new > ../../next; mv ../../next ../../.env', sandbox: false };
    const reads = [1, 2, 3, 4].map(() => ({ run: '! grep KEY ../../.env' }));
    const p = workflow({ steps: [WARM_UP, edit, ...reads] }, { 'countersign.yaml': { sandbox: 'required' }, ...files });

    expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', error: null });
  });
});
