import { randomUUID } from 'node:crypto';
import { beforeEach, describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.ts';
import { type TestProject, workflow } from '../../support/project.ts';
import { HAS_SANDBOX, processesNamed, processesWith } from '../../support/sandbox.ts';
import { until } from '../../support/wait.ts';

beforeEach((context) => needs(context, process.platform === 'linux', 'Linux'));

const textOf = (p: TestProject, run, id: string) =>
  p.read(run.steps.findLast((step) => step.id === id).dir, '..', 'stdout.log');

describe.for(['off', 'required'])('with sandbox: %s', (sandbox) => {
  beforeEach((context) => needs(context, sandbox === 'off' || HAS_SANDBOX, 'bubblewrap'));
  const project = (steps: object[]) => workflow({ steps }, { 'countersign.yaml': { sandbox } });

  test('values reach a step unaltered, even those that look like shell source', async () => {
    const env = {
      EMPTY: '',
      SPACES: ' *\t\n\n',
      QUOTES: 'é 😀 $(exit 1) "\'\\',
      SOURCE: "';exit 1;'`exit 1`\n}\n#",
      CONTROL: 'a\u001fb\u0001\u007f',
      LARGE: 'x'.repeat(100_000),
    };
    const p = project([{ id: 'print', env, run: `printenv ${Object.keys(env).join(' ')}` }]);

    const run = await p.json('run', 'main');

    expect(textOf(p, run, 'print')).toBe(`${Object.values(env).join('\n')}\n`);
  });

  test('a step that fails or does not parse says why, and the next is unharmed', async () => {
    const failing = ['echo out; printf "\\033[31mbad\\033[0m" >&2; exit 3', 'if then', 'kill -KILL $$'];
    const p = project([...failing.map((run) => ({ run, on_error: 'continue' })), { id: 'z', run: 'echo z' }]);

    const run = await p.json('run', 'main');

    expect(run.steps.slice(0, -1).map(({ error }) => error)).toEqual([
      'It exited with code 3: bad',
      expect.stringMatching(/code 2: .*syntax error/),
      'It exited with code 137 (SIGKILL).',
    ]);
    expect(textOf(p, run, 'z')).toBe('z\n');
    expect(processesWith(p.root)).toEqual([]);
  });

  test('a killed runner leaves no process but its running step, which the next owner ends', async () => {
    const name = randomUUID();
    const hang = `test -e "$STATE_DIR/again" || { touch "$STATE_DIR/again"; exec -a ${name} sleep 600; }`;
    const p = project([{ run: hang }, { run: 'echo ran >> "$STATE_DIR/marks"' }]);
    const runner = p.start('run', 'main');
    await until(() => processesNamed(name).length > 0);

    await runner.kill('SIGKILL');

    // A sandbox dies with the runner.
    await until(() => processesWith(p.root).length === (sandbox === 'off' ? 1 : 0));
    expect(p.marks()).toEqual([]);
    const run = await p.json('resume', (await p.json('runs'))[0].id);
    expect([run.status, p.marks(), processesWith(p.root)]).toEqual(['succeeded', ['ran'], []]);
  });
});

test.for([
  ['replaced', { '.env': 'KEY=old' }],
  ['created', {}],
] as const)('.env is hidden from a later step once it has been %s', async ([, files], context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const edit = { run: 'echo KEY=new > ../../next; mv ../../next ../../.env', sandbox: false };
  const steps = [{ run: 'true' }, edit, { run: '! grep KEY ../../.env' }];
  const p = workflow({ steps }, { 'countersign.yaml': { sandbox: 'required' }, ...files });

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', error: null });
});
