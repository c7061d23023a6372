import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../../../support/project.ts';
import { sqliteTest } from '../../../support/stores.ts';
import { inputsOf, NOTHING } from './support.ts';

const REPORT = {
  on: [{ after: 'fetch', inputs: { rows: '${{ event.outputs.rows }}' } }],
  inputs: { rows: {} },
  steps: [{ run: 'echo "$ROWS" | tee -a "$STATE_DIR/marks"', env: { ROWS: '${{ inputs.rows }}' } }],
};

test('each end of a run is offered to its followers with its outputs, and no scheduler is needed for that', async () => {
  const fetch = { id: 'get', run: 'test -e ok && printf "3 $KEY"', secrets: ['KEY'] };
  const p = project({
    '.env': 'KEY=the-upstream-key\n',
    'workflows/fetch/workflow.yaml': { steps: [fetch], outputs: { rows: 'steps.get.text' } },
    'workflows/report/workflow.yaml': REPORT,
    'workflows/alarm/workflow.yaml': { on: [{ after: 'fetch', status: ['failed'] }], steps: [NOTHING] },
    'workflows/broken/workflow.yaml': 'on:\n  - after: fetch\nsteps: [',
  });
  const outcomes = async (name: string) => (await p.json('events', name)).map(({ outcome }) => outcome).reverse();

  const { id } = await p.json('run', 'fetch');
  await p.write({ 'workflows/fetch/ok': '' }).cli('retry', id);

  expect(await outcomes('report')).toEqual(['passed_over', 'started']);
  expect(await outcomes('alarm')).toEqual(['started', 'passed_over']);
  expect(await outcomes('broken')).toEqual(['refused', 'refused']);
  const [event] = await p.json('events', 'report');
  expect(await p.json('resume', event.run)).toMatchObject({ status: 'succeeded', trigger: 'after' });
  expect(p.marks('marks', 'report')).toEqual(['3 the-upstream-key']);
  expect(await inputsOf(p, event)).toEqual({ rows: '3 ***' });
  for (const args of [
    ['logs', event.run],
    ['show', event.id],
  ])
    expect((await p.cli(...args)).stdout).toContain('3 ***');
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

sqliteTest('a kill at any commit leaves each ended run with exactly one follower', async () => {
  const p = project({
    'workflows/fetch/workflow.yaml': { steps: [NOTHING], outputs: { rows: '3' } },
    'workflows/report/workflow.yaml': REPORT,
  });
  await p.cli('run', 'fetch');

  let kills = 0;
  for (let commit = 1; (await p.killedAtCommit(`after ${commit}`, 'run', 'fetch')).signal; commit++) {
    kills++;
    const ended = await p.json('runs', 'fetch', '--status', 'succeeded');
    const events = await p.json('events', 'report');
    expect(events.map(({ summary }) => summary).sort()).toEqual(ended.map(({ id }) => `${id} succeeded`).sort());
    expect(await p.json('runs', 'report')).toHaveLength(ended.length);
  }
  expect(kills).toBeGreaterThan(3);
});

sqliteTest(
  'when either workflow is renamed, an event waits as a refusal, and runs once that is put right',
  async () => {
    const p = project({
      'workflows/fetch/workflow.yaml': { steps: [NOTHING], outputs: { rows: '3' } },
      'workflows/report/workflow.yaml': REPORT,
    });
    const latest = async () => (await p.json('events', 'summary'))[0];
    await p.cli('run', 'report', '-i', 'rows=1');
    renameSync(p.path('workflows/report'), p.path('workflows/summary'));

    await p.cli('run', 'fetch');
    const early = await latest();
    await p.cli('rename', 'report', 'summary');
    await p.cli('rename', 'fetch', 'load');
    await p.cli('run', 'load');
    const late = await latest();

    expect(early).toMatchObject({ outcome: 'refused', reason: expect.stringContaining('rename report summary') });
    expect(late).toMatchObject({ outcome: 'refused', source: 'after load' });
    p.write({ 'workflows/summary/workflow.yaml': { ...REPORT, on: [{ ...REPORT.on[0], after: 'load' }] } });
    await p.cli('replay', late.id);
    expect(await latest()).toMatchObject({ outcome: 'started', replay_of: late.id });
  },
);
