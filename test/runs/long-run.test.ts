import { expect, test } from 'vitest';
import { workflow } from '../support/project.ts';
import { WARM_UP } from './steps.ts';

const PROBES = {
  environment: {
    run: 'env -0 | sort -z | grep -zvE "^(STEP_OUTPUT_DIR|COUNTERSIGN_(ATTEMPT|STEP_KEY))="',
    env: { ODD: ' é 😀\n\n$(exit 1) `exit 1` \\n "\' ', EMPTY: '', CDPATH: '/', GLOBIGNORE: '*', OLDPWD: '/' },
  },
  control: { run: 'printf %s "$ODD"', env: { ODD: 'a\u0001b\u007fc' } },
  large: { run: 'printf %s "$ODD" | cksum', env: { ODD: '😀'.repeat(25_000) } },
  folder: { run: 'pwd; echo "$PWD"', workdir: 'linked' },
  input: { run: 'cat; echo to stderr > /dev/stderr; echo to stdout > /dev/stdout', stdin: 'one\ntwo' },
  descriptors: {
    run: 'for fd in 3 4 5 6 7 8 9; do { true >&$fd; } 2>/dev/null && echo $fd; done; cat; umask; echo $-',
  },
  signals: { run: 'trap -p; yes | head -1' },
  suspended: { run: '(while sleep 0.1; do kill -CONT $$; done) & kill -STOP $$; kill $!; echo woken' },
  killed: { run: 'kill -TERM $$' },
  unparsed: { run: 'if then' },
  exit: { run: 'exit 7' },
  after: { run: 'echo still working' },
};

test('a step late in a long run starts just as an early one does', async () => {
  const steps = Object.entries(PROBES).map(([id, probe]) => ({ id, ...probe, on_error: 'continue' }));
  const p = workflow(
    { inputs: { warm: { default: false } }, steps: [{ ...WARM_UP, when: 'inputs.warm' }, ...steps] },
    { 'countersign.yaml': 'sandbox: off', 'workflows/main/real/.keep': '' },
  );
  await p.spawn('ln', ['-s', 'real', 'workflows/main/linked']).done;
  const observe = async (...args: string[]) => {
    const run = await p.json('run', 'main', ...args);
    return run.steps.slice(-steps.length).map(({ id, exit_code, history: [{ records }] }) => ({
      id,
      exit_code,
      records: records.map(({ name, path }) => [name, p.read(path).replaceAll(run.id, 'RUN')]),
    }));
  };

  const early = await observe();
  expect(early.map(({ exit_code }) => exit_code)).toEqual([0, 0, 0, 0, 0, 0, 141, 0, 143, 2, 7, 0]);
  expect(await observe('-i', 'warm=true')).toEqual(early);
});

test('many items side by side each get their own value, output and exit code', async () => {
  const items = [...Array(40).keys()];
  const step = { id: 'item', run: 'echo "$N"; exit $((N % 3))', env: { N: '${{ item }}' }, on_error: 'continue' };
  const p = workflow({ steps: [{ for_each: items, parallel: 12, steps: [step] }] });

  const run = await p.json('run', 'main');

  const seen = run.steps
    .filter(({ id }) => id === 'item')
    .map(({ exit_code, history }) => [Number(p.read(history[0].records[0].path)), exit_code]);
  expect(seen).toEqual(items.map((n) => [n, n % 3]));
});
