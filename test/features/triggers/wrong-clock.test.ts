import { expect, onTestFinished, test } from 'vitest';
import { findProject, openApp } from '../../../src/app/app.ts';
import { planRun } from '../../../src/app/runs/plan-run.ts';
import { audit } from '../../../src/app/upkeep/audit.ts';
import { pruneOldRuns } from '../../../src/app/worker/retention.ts';
import { planSlots } from '../../../src/features/triggers/model/slot-plan.ts';
import { Timetable } from '../../../src/features/triggers/model/timetable.ts';
import { schedules } from '../../../src/features/triggers/operations/list-schedules.ts';
import { correctNextSlot } from '../../../src/features/triggers/schedule/correct-next-slot.ts';
import { listSchedules } from '../../../src/features/triggers/store/schedules.ts';
import { listRuns } from '../../../src/host/store/records/runs.ts';
import { tick } from '../../../src/runtime/engine/due.ts';
import { startRun } from '../../../src/runtime/runs/start-run.ts';
import { newEvent } from '../../../src/runtime/runtime.ts';
import { runInProcess } from '../../support/in-process.ts';
import { workflow } from '../../support/project.ts';
import { sqliteTest } from '../../support/stores.ts';
import { until } from '../../support/wait.ts';
import { HOUR, MARK, MINUTE, outcomes, startWorker } from './support.ts';

const YEAR = 365 * 24 * HOUR;
const NOW = Date.parse('2030-01-07T09:30:00Z');

test('a schedule goes on once a clock that was a year ahead is corrected', async () => {
  const p = workflow({ schedule: '0 * * * *', steps: [MARK] }).setClock(NOW);
  const worker = await startWorker(p);
  p.jumpClock(YEAR);
  await worker.logged('run.succeeded');

  p.jumpClock(HOUR - YEAR);

  expect(await worker.logged('schedule.rewound')).toMatchObject({ next: '2030-01-07T11:00:00.000Z' });
  p.advanceClock(30 * MINUTE);
  await worker.logged('run.succeeded', 2);
  expect(await outcomes(p)).toEqual(['missed 1', 'started 1', 'started 1']);
  expect((await p.json('audit')).damage).toEqual([]);
});

sqliteTest('a slot does not fire again after the clock was set back by days and then put right', async () => {
  const p = workflow({ schedule: '0 * * * *', steps: [MARK] }).setClock(NOW);
  const worker = await startWorker(p);
  p.advanceClock(HOUR);
  await worker.logged('run.succeeded');
  p.jumpClock(-48 * HOUR);
  await worker.logged('schedule.rewound');

  p.jumpClock(48 * HOUR);

  await until(async () => (await outcomes(p)).includes('missed 47'), 'the slots in between to be missed');
  expect((await p.json('schedules'))[0].next).toBe('2030-01-07T11:00:00.000Z');
  p.advanceClock(HOUR);
  await worker.logged('run.succeeded', 2);
  expect(await outcomes(p)).toEqual(['missed 47', 'started 1', 'started 1']);
  expect((await p.json('audit')).damage).toEqual([]);
});

sqliteTest.for([
  ['a year ahead', '0 7 * * *', '2031-01-08T07:00', '2030-01-08T07:00'],
  ['a few hours ahead', '0 * * * *', '2030-01-07T20:00', '2030-01-07T20:00'],
  ['far off, as it should be', '0 0 1 1 *', '2031-01-01T00:00', '2031-01-01T00:00'],
  ['no slot of its line', '0 7 1-7 * */7', '2030-01-13T07:00', '2030-02-03T07:00'],
])('a scheduler that starts finds the next slot %s', async ([, cron, stored, expected]) => {
  const p = workflow({ schedule: cron, steps: [MARK] });
  const app = await openApp(findProject(p.root), { create: true, environment: p.env, clock: { now: () => NOW } });
  onTestFinished(() => app.close());
  const added = {
    type: 'schedule.added',
    schedule: `${cron} UTC`,
    cron,
    timezone: 'UTC',
    next: Date.parse(`${stored}Z`),
  };
  await app.store.write((tx) => tx.append('workflow/main', [newEvent(app, { kind: 'engine' }, added)]));

  await correctNextSlot(app, (await listSchedules(app.store.db))[0]);

  expect((await listSchedules(app.store.db))[0].next).toBe(Date.parse(`${expected}Z`));
  expect((await schedules(app, { limit: 1 }))[0].next).toBe(`${expected}:00.000Z`);
  expect((await audit(app)).damage).toEqual([]);
});

sqliteTest('retention does not take a clock that jumped ahead for time that passed', async () => {
  let now = NOW;
  const p = workflow({ steps: [MARK] }, { 'countersign.yaml': 'retention: 30d' });
  const { app } = await runInProcess(p, { now: () => now, uptime: () => ({ bootId: 'boot', ms: 0 }) });
  const plan = await planRun(app.project, { workflow: 'main', cwd: p.root });
  await startRun(app, plan, { kind: 'engine' }, { queued: true });
  const prunedBy = async (change: () => void) => {
    const stop = new AbortController();
    const loop = pruneOldRuns(app, { signal: stop.signal, log: () => {} });
    change();
    await until(() => loop.isHealthy(), 'a round');
    stop.abort();
    await loop.done;
    return 2 - (await listRuns(app.store.db, {})).length;
  };

  expect(await prunedBy(() => (now += YEAR))).toBe(0);
  expect(await prunedBy(() => {})).toBe(1);
});

sqliteTest('a pause that began or ended while the clock was ahead is still on, or still over', () => {
  const plan = (pause) =>
    planSlots({
      timetable: new Timetable('30 * * * *', 'UTC'),
      next: NOW,
      now: NOW,
      catchUp: 'latest',
      pauses: [pause],
    });

  expect(plan({ beganAt: NOW - HOUR, endedAt: NOW + YEAR })).toEqual({ passed: [], starts: [NOW] });
  expect(plan({ beganAt: NOW + YEAR, endedAt: null })).toMatchObject({ passed: [{ outcome: 'skipped' }], starts: [] });
});

test("a retry's delay outlasts a small step back, but not the correction of a year", async () => {
  let now = NOW + YEAR;
  const flaky = { run: '[ -e "$STATE_DIR/tried" ] || ! touch "$STATE_DIR/tried"', retry: { attempts: 2, delay: '1h' } };
  const p = workflow({ steps: [flaky] });
  p.completeSettings();
  const run = await runInProcess(p, { now: () => now });

  now -= 10 * MINUTE;
  expect(await tick(run.app)).toBe(false);
  now = NOW;
  expect(await tick(run.app)).toBe(true);
  await run.advance();

  expect((await run.view()).status).toBe('succeeded');
});
