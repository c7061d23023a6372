import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { startWorkerProcess } from '../../../features/triggers/support.ts';
import { psql, startPostgres } from '../../../support/postgres-server.mjs';
import { workflow } from '../../../support/project.ts';
import { queueRuns } from '../../../support/queue-runs.ts';
import { until } from '../../../support/wait.ts';

/** A multiple of three. `CLUSTER_RUNS=300` gives a longer trial. */
const RUNS = Number(process.env.CLUSTER_RUNS ?? 90);

const step = (id: string) => ({
  id,
  run: `echo "$COUNTERSIGN_RUN ${id}" >> "$STATE_DIR/marks"; echo early; sleep 0.2; echo late | tee "$STEP_OUTPUT_DIR/out"`,
});
const TIMED = { id: 'gate', checkpoint: 'Go on?', reviews: [], auto_advance: { option: 'approve', after: '1s' } };

test('three workers end every run through kills, a freeze and a restart of the database', async () => {
  const server = await startPostgres();
  onTestFinished(server.remove);
  const sql = (text: string) => psql(server.url(), `set search_path = countersign; ${text}`);
  const p = workflow(
    { steps: [step('first'), TIMED, step('second')] },
    {
      'countersign.yaml': { sandbox: 'off' },
      'workflows/clock/workflow.yaml': { schedule: { cron: '* * * * *', overlap: 'allow' }, steps: [{ run: 'true' }] },
    },
  );
  p.env.DATABASE_URL = server.url();
  const start = () => startWorkerProcess(p, '--max-runs', '4');
  const workers = await Promise.all([start(), start(), start()]);
  const ownedBy = ({ child }) => `from runs where status = 'running' and owner like '${child.pid}-%'`;
  const progress = (marks: number) => until(() => p.marks().length >= marks);
  await queueRuns(p, 'main', RUNS - RUNS / 3);

  // Frozen in the middle of a step, and left so until the others have taken them all.
  const [frozen] = workers;
  const countOf = (type: string) =>
    `(select count(*) from events where stream = 'run/' || runs.id and body::json->>'type' = '${type}')`;
  const isInStep = `${countOf('attempt.started')} > ${countOf('attempt.finished')}`;
  let seized = '';
  while (!seized) {
    frozen.child.kill('SIGCONT');
    await delay(100);
    frozen.child.kill('SIGSTOP');
    seized = sql(`select string_agg('''run/' || id || '''', ',') ${ownedBy(frozen)} having bool_or(${isInStep})`);
  }
  onTestFinished(() => void frozen.child.kill('SIGCONT'));
  for (const [index, marks] of [RUNS / 4, RUNS / 2].entries()) {
    await progress(marks);
    await workers[index + 1].kill();
    workers[index + 1] = await start();
  }
  await until(
    () => sql(`select count(*) from runs where 'run/' || id in (${seized}) and status <> 'succeeded'`) === '0',
  );
  await until(() => sql(`select count(*) from due where 'run/' || subject in (${seized})`) === '0');
  const heads = () => sql(`select id, seq, hash from streams where id in (${seized}) order by id`);
  const headsBeforeWaking = heads();
  frozen.child.kill('SIGCONT');

  await queueRuns(p, 'main', RUNS / 3);
  await progress(p.marks().length + 10);
  server.stop('immediate');
  server.start();
  await until(() => sql(`select count(*) from runs where workflow = 'main' and status = 'succeeded'`) === String(RUNS));
  await until(() => sql(`select count(*) from runs where workflow = 'clock' and status = 'succeeded'`) !== '0');

  expect(workers.map(({ child }) => child.exitCode)).toEqual([null, null, null]);
  expect(await Promise.all(workers.map(async ({ stop }) => (await stop()).code))).toEqual([0, 0, 0]);
  expect(heads()).toBe(headsBeforeWaking);
  const runs = await p.json('runs', 'main');
  const marks = p.marks();
  expect(runs.flatMap(({ steps }) => steps).filter(({ attempts }) => attempts > 1).length).toBeGreaterThan(0);
  for (const { id, steps, decisions } of runs) {
    expect(steps.map(({ path }) => path)).toEqual(['first#1', 'gate#1', 'second#1']);
    expect(decisions).toMatchObject([{ decided_by: { kind: 'timer' } }]);
    expect(decisions[0].decided_at >= decisions[0].deadline).toBe(true);
    for (const { id: name, history } of [steps[0], steps[2]]) {
      expect(history.map(({ status }) => status).join(' ')).toMatch(/^(interrupted )*succeeded$/);
      expect(marks.filter((mark) => mark === `${id} ${name}`).length).toBeLessThanOrEqual(history.length);
    }
  }
  const events = (type: string) => `from events where body::json->>'type' = '${type}'`;
  expect(sql(`select count(*) ${events('decision.decided')}`)).toBe(String(RUNS));
  const minutes = (await p.json('runs', 'clock')).map(({ created_at }) => created_at.slice(0, 16));
  expect(minutes).toEqual([...new Set(minutes)]);
  expect(await p.json('audit')).toMatchObject({ ok: true, damage: [] });
}, 400_000);
