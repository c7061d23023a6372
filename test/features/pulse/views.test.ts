import { expect, test } from 'vitest';
import { status } from '../../../src/app/status/status.ts';
import { findingTrend, workflowTrend } from '../../../src/features/pulse/operations/trends/trends.ts';
import { daily, feed, renamed, SUM, TOTAL } from './support.ts';

test('status says apart whether a workflow runs correctly and whether it meets its goal', async () => {
  const { p, app, days } = await daily(
    [
      { ...SUM, metrics: { total: { value: 'self.json.total', goal: 'up' } } },
      { id: 'send', run: 'test ! -e broken' },
    ],
    TOTAL,
  );
  const verdicts = async () => {
    const { runs_correctly, meets_goal } = (await status(app)).workflows[0].pulse;
    return [runs_correctly.answer, meets_goal.answer];
  };
  expect(await verdicts()).toEqual(['unknown', 'unknown']);
  await days(1, feed);
  expect(await verdicts()).toEqual(['unknown', 'unknown']);
  await days(1, feed);
  expect(await verdicts()).toEqual(['yes', 'yes']);

  await days(1, (day) => feed(day, renamed));
  expect((await p.cli('status')).stdout).toMatch(/RUNS CORRECTLY +MEETS GOAL.*\n.* yes +no +1 finding/);

  await days(1, (day) => ({ ...feed(day), broken: '' }));
  expect(await verdicts()).toEqual(['no', 'yes']);
});

test('a run that only waits does not show that a workflow runs correctly', async () => {
  const { app, run } = await daily({ checkpoint: 'Go on?' });

  await run();

  expect((await status(app)).workflows[0].pulse.runs_correctly.answer).toBe('unknown');
});

test("a workflow's trend marks where code changed and findings opened, and a finding's shows its field", async () => {
  const { app, days } = await daily({ ...SUM, metrics: { total: { value: 'self.json.total', goal: 'up' } } }, TOTAL);
  await days(1, feed);
  await days(1, (day) => ({ ...feed(day), 'total.awk': `# Adds up.\n${TOTAL['total.awk']}` }));
  const [{ id }] = (await days(2, (day) => feed(day, renamed))).pulse.findings;
  await days(1, feed);

  const { metrics, runs } = await workflowTrend(app, 'main');
  expect(metrics).toEqual([{ key: 'sum.total', step: 'sum', name: 'total', goal: 'up', target: null }]);
  expect(runs.map((run) => run.code_changed.length)).toEqual([0, 1, 0, 0, 0]);
  expect(runs.map((run) => run.findings.length)).toEqual([0, 0, 1, 0, 0]);
  expect(runs.map((run) => run.metrics['sum.total'] > 0)).toEqual([true, true, false, false, true]);

  const { points, ...chart } = await findingTrend(app, id);
  expect(chart).toEqual({ measure: 'rows with "price"', unit: 'percent', before: 'price', after: 'unit_cost' });
  expect(points.map(({ value, drifted }) => `${value} ${drifted}`)).toEqual([
    '100 false',
    '100 false',
    '0 true',
    '0 true',
    '100 false',
  ]);
});
