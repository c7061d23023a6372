import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { until } from '../../support/wait.ts';
import { HOLD, letGo, onlyRun, untilMarked } from './steps.ts';

const outline = ({ status, outputs, steps }) => ({
  status,
  outputs,
  steps: steps.map((s) => [s.path, s.status]).sort(),
});

sqliteTest(
  'a run that is killed at commit after commit ends as it would have, and repeats no finished step',
  async () => {
    const mark = 'echo "$COUNTERSIGN_ATTEMPT" >> "$STATE_DIR/marks"';
    const files = {
      'workflows/child/workflow.yaml': {
        steps: [{ id: 'inner', run: `${mark}; echo 40` }],
        outputs: { n: 'steps.inner.json' },
      },
    };
    const definition = {
      vars: { n: 0 },
      steps: [
        { id: 'count', run: mark },
        { set: { n: 'vars.n + 1' } },
        { goto: 'count', when: 'vars.n < 2' },
        { id: 'each', for_each: [1, 2], parallel: 2, steps: [{ id: 'item', run: mark }] },
        { id: 'child', workflow: 'child' },
        { id: 'broken', run: `${mark}; exit 1`, retry: 2, on_error: 'continue' },
      ],
      finally: [{ id: 'tidy', run: mark }],
      outputs: { total: 'vars.n + steps.child.json.n' },
    };
    const calm = await workflow(definition, files).json('run', 'main');
    const p = workflow(definition, files);

    // The first commit makes the tables, and the second records the run.
    await p.killedAtCommit('after 2', 'run', 'main');
    const { id } = await onlyRun(p);
    let kills = 0;
    // Each round gets further before it dies, until one finishes an attempt, so the run always moves on.
    const points = ['after 2', 'before 3', 'after 3', 'after 5'];
    while ((await p.killedAtCommit(points[kills % points.length], 'resume', id)).signal === 'SIGKILL') kills++;

    const runs = await p.json('runs');
    expect(kills).toBeGreaterThan(8);
    expect(runs).toHaveLength(2);
    expect(calm).toMatchObject({ status: 'succeeded', outputs: { total: 42 } });
    expect(outline(runs.find((run) => run.id === id))).toEqual(outline(calm));

    const marks = [...p.marks(), ...p.marks('marks', 'child')];
    const steps = runs.flatMap((run) => run.steps).filter(({ kind }) => kind === 'run');
    const folders = (attempts) => attempts.map(({ dir }) => dir.replace(/\/out$/, ''));
    for (const { id, history } of steps) {
      const finished = history.filter(({ status }) => status !== 'interrupted');
      expect(finished.map(({ status }) => status)).toEqual(id === 'broken' ? ['failed', 'failed'] : ['succeeded']);
      expect(finished.at(-1)).toBe(history.at(-1));
      expect(marks).toEqual(expect.arrayContaining(folders(finished)));
    }
    // No process ran twice, or without the journal knowing of it.
    expect(new Set(marks).size).toBe(marks.length);
    expect(folders(steps.flatMap(({ history }) => history))).toEqual(expect.arrayContaining(marks));
    expect(await p.json('audit')).toMatchObject({ ok: true });
  },
);

/** Postgres frees a killed owner's lock a moment after the process has gone. */
const untilStalled = (p) => until(() => onlyRun(p).then((run) => run.stalled && run));

test('a step that was running when a long run was killed runs again, under the same key, and keeps what it wrote', async () => {
  const note = 'echo "$COUNTERSIGN_STEP_KEY" | tee -a "$STATE_DIR/keys" > "$STEP_OUTPUT_DIR/key.txt"';
  const slow = { id: 'slow', run: `${note}; echo slow >> "$STATE_DIR/marks"; ${HOLD}` };
  const p = workflow({ steps: [mark('first'), slow, mark('last')] });
  const runner = p.start('run', 'main');
  await untilMarked(p, 'slow');
  await runner.kill();
  const stalled = await untilStalled(p);
  expect(stalled.steps.at(-1)).toMatchObject({ id: 'slow', status: 'interrupted' });

  const resumed = p.start('resume', stalled.id, '--json');
  await untilMarked(p, 'slow', 2);
  letGo(p);
  const { code, json: run } = await resumed.done;

  expect(code).toBe(0);
  expect(p.marks()).toEqual(['first', 'slow', 'slow', 'last']);
  expect(new Set(p.marks('keys')).size).toBe(1);
  expect(run.steps.at(-2).history).toMatchObject([
    { status: 'interrupted', files: [{ name: 'key.txt' }] },
    { status: 'succeeded' },
  ]);
});

test('of several processes that resume one run, one carries it on and each step starts once', async () => {
  const p = workflow({ steps: [mark('first', HOLD), mark('second'), mark('third')] });
  const runner = p.start('run', 'main');
  await untilMarked(p, 'first');
  await runner.kill();
  const { id } = await untilStalled(p);

  const ended = [];
  const rivals = [1, 2, 3].map(async () => {
    ended.push(await p.cliProcess('resume', id, '--json'));
    if (ended.length === 2) letGo(p);
  });
  await Promise.all(rivals);

  expect(ended.map(({ code, json }) => [code, json.error?.code ?? json.status])).toEqual([
    [5, 'owned_elsewhere'],
    [5, 'owned_elsewhere'],
    [0, 'succeeded'],
  ]);
  expect(p.marks()).toEqual(['first', 'first', 'second', 'third']);
});

test('a suspended runner keeps its run', async () => {
  const p = workflow({ steps: [mark('first', HOLD), mark('second')] });
  const runner = p.start('run', 'main');
  await untilMarked(p, 'first');
  const { id } = await onlyRun(p);

  runner.child.kill('SIGSTOP');
  const rival = await p.cli('resume', id);
  runner.child.kill('SIGCONT');
  letGo(p);

  expect(rival.code).toBe(5);
  expect((await runner.done).code).toBe(0);
  expect(p.marks()).toEqual(['first', 'second']);
});
