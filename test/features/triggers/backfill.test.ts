import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { until } from '../../support/wait.ts';
import { HOUR, startWorker } from './support.ts';

const steps = [{ run: 'echo "slot $SLOT" >> "$STATE_DIR/marks"', env: { SLOT: '${{ run.slot }}' } }];

test('a run that is caught up on, or backfilled, knows the slot that it stands for', async () => {
  const schedule = { cron: '0 23 * * *', timezone: 'America/New_York', catch_up: 'all' };
  const p = workflow({ schedule, steps }).setClock('2030-03-12T09:00:00Z');
  const backfill = (...flags: string[]) => p.json('backfill', 'main', ...flags);

  // The clocks go forward on 10 March, and each date is a day in the schedule's zone.
  const slots = ['2030-03-10T04:00:00.000Z', '2030-03-11T03:00:00.000Z'];
  expect(await backfill('--from', '2030-03-09', '--dry-run')).toHaveLength(3);
  expect(await backfill('--from', '2030-03-09', '--to', '2030-03-10')).toMatchObject(
    slots.map((slot) => ({ slot, status: 'succeeded' })),
  );
  for (const [from, problem] of [
    ['2030-02-30', 'not a date'],
    ['2031-01-01', 'no past slot'],
    ['2020-01-01', '1,000 slots'],
  ])
    expect((await backfill('--from', from)).error.message).toContain(problem);
  expect(await p.json('run', 'main')).toMatchObject({ slot: null });

  await (await startWorker(p)).stop();
  await startWorker(p.advanceClock(48 * HOUR));
  await until(() => p.marks().length === 5, 'two more runs');
  const caughtUp = ['2030-03-13T03:00:00.000Z', '2030-03-14T03:00:00.000Z'];
  expect(p.marks()).toEqual([...slots, '', ...caughtUp].map((slot) => `slot ${slot}`));
  expect(await p.json('audit')).toMatchObject({ ok: true });
});
