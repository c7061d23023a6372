import { expect, test } from 'vitest';
import { runInProcess } from '../../support/in-process.ts';
import { project, workflow } from '../../support/project.ts';
import { queueRuns } from '../../support/queue-runs.ts';
import { isRunning, until } from '../../support/wait.ts';

const SETTINGS = { 'countersign.yaml': 'sandbox: off' };
const mark = (word: string) => `echo "${word} $COUNTERSIGN_RUN" >> "$STATE_DIR/marks"`;
const untilFile = (name: string) => `until [ -e ${name} ]; do sleep 0.02; done`;

test('two commands that start together, with no worker, finish one after the other', async () => {
  const p = workflow(
    { steps: [{ id: 'push', lock: 'site', run: `${mark('in')}; ${untilFile('go')}; ${mark('out')}` }] },
    SETTINGS,
  );
  const commands = [p.start('run', 'main'), p.start('run', 'main')];
  await until(() => commands.some(({ output }) => output.stdout.includes('for the lock "site", which "push" of main')));
  const [{ holder, waiting }] = (await p.json('status')).locks;
  expect((await p.cli('show', waiting[0].run)).stdout).toContain(`which "push" of main ${holder.run} holds`);
  expect((await p.cli('status')).stdout).toContain(`held by "push" of main ${holder.run}`);
  p.write({ 'workflows/main/go': '' });

  expect((await Promise.all(commands.map(({ done }) => done))).map(({ code }) => code)).toEqual([0, 0]);
  expect(p.marks()).toEqual([holder, waiting[0]].flatMap(({ run }) => [`in ${run}`, `out ${run}`]));
});

test('a group keeps its lock at its gate, and the command that frees it carries the next runs on', async () => {
  const steps = [{ run: mark('in') }, { checkpoint: 'Go?', when: 'inputs.ask' }];
  const p = workflow({ inputs: { ask: { default: false } }, steps: [{ lock: 'site', steps }] }, SETTINGS);
  const first = await p.json('run', 'main', '-i', 'ask=true');
  const [second, cancelled, third] = [
    await p.cli('run', 'main', '--json'),
    await p.json('run', 'main'),
    await p.json('run', 'main'),
  ];
  expect([second.code, third.locks]).toMatchObject([3, [{ status: 'waiting', ahead: 2, holder: { run: first.id } }]]);

  expect((await p.json('cancel', cancelled.id)).status).toBe('cancelled');
  await p.cli('show', first.decisions[0].id);
  await p.cli('approve', first.decisions[0].id);

  expect(p.marks()).toEqual([first, second.json, third].map(({ id }) => `in ${id}`));
  expect(await p.json('status')).toMatchObject({ locks: [], active: [] });
  expect((await p.json('audit')).damage).toEqual([]);
});

test('the command that carries a run on stays for its brief waits, and says what a long one needs', async () => {
  const steps = [
    { lock: 'site', checkpoint: 'Go?', when: 'inputs.ask' },
    { lock: 'site', run: 'true' },
    { wait: '30s', when: '!inputs.ask' },
    { id: 'long', wait: '2h', when: '!inputs.ask' },
  ];
  const p = workflow({ inputs: { ask: { default: false } }, steps }, SETTINGS).setClock();
  const { decisions } = await p.json('run', 'main', '-i', 'ask=true');
  const { id } = await p.json('run', 'main');

  await p.cli('show', decisions[0].id);
  const approving = p.startInProcess('approve', decisions[0].id);
  await until(() => approving.output.stderr.includes('Staying for'));
  p.advanceClock(30_000);

  expect((await approving.done).stderr).toMatch(/Staying for r-.*\n.*countersign resume/);
  expect((await p.json('show', id)).steps.at(-1)).toMatchObject({ id: 'long', status: 'waiting' });
});

test('the lock of a holder that is killed or cancelled is freed only when its processes are gone', async () => {
  const isAlive = '[ -s "$PID" ] && grep -qs "^State:.[^Z]" "/proc/$(cat "$PID")/status"';
  const env = { PID: '../../pid' };
  const hold = { env, run: `[ -e ../../quick ] || { sleep 600 > /dev/null 2>&1 & echo $! > "$PID"; }` };
  const p = project({
    ...SETTINGS,
    'workflows/holder/workflow.yaml': { steps: [{ lock: 'site', steps: [{ workflow: 'child' }] }] },
    'workflows/child/workflow.yaml': { steps: [hold, { run: `touch ../../holding; ${untilFile('../../quick')}` }] },
    'workflows/main/workflow.yaml': { steps: [{ lock: 'site', env, run: `! { ${isAlive}; }` }] },
  });
  const ids = [];
  for (const ending of ['cancel', 'kill']) {
    p.write({ pid: '' });
    const holder = p.start('run', 'holder');
    const pid = await until(() => Number(p.read('pid')));
    const waiter = p.start('run', 'main');
    const [lock] = await until(async () => {
      const { locks } = await p.json('status');
      return locks[0]?.waiting.length && locks;
    });
    ids.push(lock.holder.run);
    if (ending === 'kill') holder.signal('SIGKILL');
    else await p.cli('cancel', lock.holder.run);

    expect((await waiter.done).code).toBe(0);
    expect(isRunning(pid)).toBe(false);
  }

  expect(await p.json('show', ids[1])).toMatchObject({ status: 'queued', locks: [] });
  p.write({ quick: '' });
  expect((await p.json('resume', ids[1])).status).toBe('succeeded');
  expect((await p.json('audit')).damage).toEqual([]);
});

test('waiting runs take no place in a worker, and a killed holder keeps its lock through a takeover', async () => {
  const p = workflow({ steps: [{ lock: 'site', run: `${mark('in')}; ${untilFile('go')}; ${mark('out')}` }] }, SETTINGS);
  p.completeSettings();
  await queueRuns(p, 'main', 4);
  const worker = p.start('worker', '--max-runs', '2');
  const { holder, waiting } = await until(async () => {
    const { locks, active } = await p.json('status');
    return p.marks().length > 0 && active.filter(({ status }) => status === 'waiting').length === 3 && locks[0];
  });

  worker.signal('SIGKILL');
  await worker.done;
  p.start('worker');
  await until(() => p.marks().length === 2);
  p.write({ 'workflows/main/go': '' });
  await until(() => p.marks().length === 9);

  expect(p.marks()).toEqual([
    `in ${holder.run}`,
    ...[holder, ...waiting].flatMap(({ run }) => [`in ${run}`, `out ${run}`]),
  ]);
});

test('a check that runs again takes its locks again, and shares one that its run holds for a later step', async () => {
  const check = { id: 'test', lock: 'database', run: `grep -q good doc.txt; ${mark('test')}`, reads: ['doc.txt'] };
  const review = { checkpoint: 'Ship?', reviews: [{ file: 'doc.txt' }] };
  const steps = [{ lock: 'bench', steps: [check] }, review, { lock: 'database', run: mark('ship') }];
  const outcomes = [{ text: 'It passes', check: "steps.test.status == 'succeeded'" }];
  const p = workflow({ steps, outcomes }, { ...SETTINGS, 'workflows/main/doc.txt': 'good' });
  const run = await runInProcess(p);
  p.write({ 'workflows/main/doc.txt': 'good too' });

  expect(await run.answer('approve')).toMatchObject({ status: 'succeeded', locks: [] });

  expect(p.marks()).toEqual(['test', 'test', 'ship'].map((word) => `${word} ${run.id}`));
  const requests = (await run.app.store.events(`run/${run.id}`)).filter(({ type }) => type === 'lock.requested');
  expect(requests.map(({ name }) => name)).toEqual(['bench', 'database', 'database', 'bench']);
});

test('a deadlock among computed names fails the step that asked last, and the other run goes on', async () => {
  const inner = { id: 'inner', lock: '${{ inputs.inner }}', set: { done: true } };
  const steps = [{ id: 'outer', lock: '${{ inputs.outer }}', steps: [{ wait: { signal: 'go' } }, inner] }];
  const p = workflow({ inputs: { outer: null, inner: null }, steps });
  const start = (outer: string, inner: string) => p.json('run', 'main', '-i', `outer=${outer}`, '-i', `inner=${inner}`);
  const runs = [await start('a', 'b'), await start('b', 'a'), await start('c', 'c')];
  for (const { id } of runs) await p.cli('signal', id, 'go');

  const [first, second, third] = await Promise.all(runs.map(({ id }) => p.json('show', id)));
  expect(first.status).toBe('succeeded');
  expect(second.error).toContain(`the lock "a", which "outer" of ${first.id} holds while it waits for the lock "b"`);
  expect(third.error).toContain(`Deadlock: it needs the lock "c", which "outer" of ${third.id} holds around it`);
});

test('validate refuses the deadlocks that it can see, and no safe nesting', async () => {
  const nest = (...names: string[]) =>
    names.reduceRight((step, lock) => ({ lock, steps: [step] }), { set: { a: 1 } } as object);
  const workflows = {
    itself: [nest('a', 'b', 'a')],
    parent: [{ lock: 'c', workflow: 'child' }],
    child: [nest('c')],
    one: [nest('x', 'y')],
    two: [nest('y', 'z')],
    three: [nest('z', 'x')],
    guarded: [nest('all', 'p', 'q'), nest('all', 'q', 'p')],
    ordered: [nest('m', 'n'), nest('m', 'n'), nest('n'), nest('m')],
    blank: [nest(' ')],
  };
  const p = project(
    Object.fromEntries(
      Object.entries(workflows).map(([name, steps]) => [`workflows/${name}/workflow.yaml`, { steps }]),
    ),
  );

  const found = (await p.json('validate')).map(({ file, rule }) => `${file.split('/')[1]} ${rule}`);
  expect([...new Set(found)].sort()).toEqual([
    'blank wrong-value',
    ...['child', 'itself', 'one', 'three', 'two'].map((name) => `${name} deadlock`),
  ]);
  expect((await p.cli('run', 'parent')).code).toBe(2);
});
