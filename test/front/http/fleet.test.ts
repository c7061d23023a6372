import { expect, test } from 'vitest';
import { daily } from '../../features/pulse/support.ts';
import { UNTIL_GO } from '../../features/upgrades/support.ts';
import { workflow } from '../../support/project.ts';
import { serve } from '../../support/serve.ts';
import { mark } from '../../support/steps.ts';
import { until } from '../../support/wait.ts';
import { GATED, PATIENT, refusal } from './support.ts';

function owing(run: string) {
  const rung = { from: '1.0.0', to: '1.0.1', steps: [{ id: 'retire', run }], verify: [{ absent: 'old.txt' }] };
  return workflow(
    { contract: '1.0.0', steps: [mark('work')] },
    { 'workflows/main/old.txt': 'old\n', 'upgrades/1.0.1.yaml': rung },
  );
}

test('an upgrade is rehearsed, applied, and read back with its diff', async () => {
  const p = owing('rm old.txt');
  const server = await serve(p);
  expect((await server.get('/api/ladder')).json).toMatchObject([{ from: '1.0.0', to: '1.0.1' }]);

  const { json: rehearsal } = await server.post('/api/workflows/main/upgrade', { dry_run: true }, PATIENT);
  expect([rehearsal.workflows[0].upgrades[0].diff, p.exists('workflows/main/old.txt')]).toEqual([
    expect.stringContaining('-old'),
    true,
  ]);
  expect((await server.post('/api/upgrades')).status).toBeLessThan(300);

  const { attempts } = await until(async () =>
    (await server.get('/api/upgrades?workflow=main')).json.find(({ status }) => status === 'current'),
  );
  const { json } = await server.get(`/api/upgrades/${attempts[0].id}`);
  expect(json).toMatchObject({ result: 'applied', diff: expect.stringContaining('-old'), checks: [{ passed: true }] });
  expect(refusal(await server.post('/api/workflows/mian/upgrade'))).toEqual([404, 'not_found']);
});

test('work that takes longer than its caller will wait gets 202, and goes on', async () => {
  const p = owing(`${UNTIL_GO}; rm old.txt`);
  const server = await serve(p);
  const hurried = { headers: { Prefer: 'wait=0' } };

  const { status, json } = await server.post('/api/upgrades', {}, hurried);
  expect([status, json]).toEqual([202, { finished: false, workflows: [] }]);
  p.write({ go: '' });

  await until(async () => (await server.get('/api/upgrades')).json[0].status === 'current');
  expect(p.exists('workflows/main/old.txt')).toBe(false);
});

test("an error in the project's own files is a warning of the fleet, and a workflow's leaves its text readable", async () => {
  const p = owing('true');
  const server = await serve(p);

  p.write({ 'upgrades/1.0.1.yaml': 'from: [', 'workflows/main/workflow.yaml': 'steps: [' });

  const warnings = [{ code: 'project_error', message: expect.stringMatching(/^upgrades\/1.0.1.yaml:1:/) }];
  expect((await server.get('/api/status')).json.warnings).toEqual(warnings);
  expect((await p.cli('status')).stdout).toContain('upgrades/1.0.1.yaml:1:');
  expect((await server.get('/api/workflows/main')).json.source).toBe('steps: [');
});

test('a trigger over HTTP is blocked by a rung that fails, until a person says to run on the old contract', async () => {
  const p = owing('true');
  const server = await serve(p);

  expect((await server.run()).status).toBe('blocked');
  const path = `/api/decisions/${(await server.get('/api/upgrades')).json[0].stuck.decision}`;
  await server.post(`${path}/present`);
  await server.post(`${path}/answer`, { option: 'run_on_old' });

  expect([(await server.run()).status, p.marks()]).toEqual(['succeeded', ['work']]);
});

test('a finding is listed, acknowledged and dismissed', async () => {
  const { p, days, run } = await daily({ id: 'fetch', run: 'cat rows.json' });
  await days(8, (day) => ({ 'rows.json': [{ id: day }, { id: day + 100 }] }));
  await run({ 'rows.json': [] });
  const server = await serve(p);
  const [{ id, rule }] = (await server.get('/api/findings')).json;

  expect(rule).toBe('empty-output');
  expect((await server.post(`/api/findings/${id}/ack`, { note: 'Looking' })).json).toMatchObject({
    status: 'acknowledged',
    note: 'Looking',
  });
  await server.post(`/api/findings/${id}/dismiss`, {}, await server.signIn());

  expect((await server.get('/api/findings')).json).toEqual([]);
  expect((await server.get('/api/findings?all=true')).json).toMatchObject([
    { id, status: 'dismissed', moved_by: { channel: 'web' } },
  ]);
});

test('a workflow is paused and unpaused', async () => {
  const server = await serve(workflow({ ...GATED, schedule: { cron: '0 7 1 1 *' } }));
  const isPaused = async () => (await server.get('/api/schedules?workflow=main')).json[0].paused;

  await server.post('/api/workflows/main/pause');
  expect([await isPaused(), (await server.get('/api/status')).json.paused]).toEqual([true, false]);
  await server.post('/api/workflows/main/unpause');
  expect(await isPaused()).toBe(false);
});
