import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { listProcesses } from '../../../../src/host/process/process-table.ts';
import { startWorkerProcess } from '../../../features/triggers/support.ts';
import { turn, withAgent } from '../../../runtime/turns/support.ts';
import { workflow } from '../../../support/project.ts';
import { queueRuns } from '../../../support/queue-runs.ts';
import { isRunning, until } from '../../../support/wait.ts';

const LEASES = '.countersign/store/leases';
const ESCAPES = process.platform === 'linux' ? 'setsid' : '';

const pidIn = (p, name: string) => p.exists('workflows/main', name) && Number(p.read('workflows/main', name));
const childrenOf = (parent: number) => listProcesses().flatMap((info) => (info.parent === parent ? [info.pid] : []));

function freeze({ child }) {
  child.kill('SIGSTOP');
  onTestFinished(() => void child.kill('SIGCONT'));
}

test('the scripts of a killed runner end with it, and its successor waits for any that it cannot see', async () => {
  const steps = [
    { run: `${ESCAPES} sleep 600 > /dev/null 2>&1 & echo $! > escaped` },
    { run: 'env -i sleep 600 > /dev/null 2>&1 & echo $! > background' },
    { run: 'if [ -e running ]; then touch again; else echo $$ > running; sleep 600; fi' },
  ];
  const p = workflow({ steps: [{ lock: 'site', steps }] }, { 'countersign.yaml': 'sandbox: off' });
  const runner = p.start('run', 'main');
  const scripts = [await until(() => pidIn(p, 'running')), pidIn(p, 'background'), pidIn(p, 'escaped')];
  const pids = [...scripts, ...childrenOf(runner.child.pid)];
  const [lease] = readdirSync(join(p.root, LEASES));
  expect(pids.every(isRunning)).toBe(true);

  runner.signal('SIGKILL');

  await until(() => !pids.some(isRunning), 'the scripts and their watchdog to end');
  expect(readdirSync(join(p.root, LEASES))).toEqual([]);

  // This is what a machine leaves whose watchdog has not acted yet.
  p.write({ [`${LEASES}/${lease}`]: '' });
  const [{ id }] = await p.json('runs', 'main');
  const resumed = p.json('resume', id);
  await until(() => p.database.sql('select epoch from countersign.runs') === '2');
  await delay(500);
  expect(p.exists('workflows/main/again')).toBe(false);
  rmSync(join(p.root, LEASES, lease));
  expect(await resumed).toMatchObject({ status: 'succeeded' });
});

test("a frozen process's steps are ended, and a frozen worker loses even a run that only queues for an agent", async () => {
  const script = `echo $$ >> "$SHARED/turns"; until [ -e "$SHARED/end" ]; do sleep 0.05; done`;
  const held = { run: '[ -e ran ] || { touch ran; sleep 600; }' };
  const p = withAgent(
    script,
    { steps: [turn('work')] },
    { agent: { concurrency: 1 }, files: { 'workflows/slow/workflow.yaml': { steps: [held] } } },
  );
  const [holder, runner] = [p.start('run', 'main'), p.start('run', 'slow', '--json')];
  await until(() => p.exists('shared/turns') && p.exists('workflows/slow/ran'));
  const worker = await startWorkerProcess(p);
  await queueRuns(p, 'main', 1);
  const count = (rows: string) => p.database.sql(`select count(*) from ${rows}`);
  await until(() => count('countersign.tickets') === '2');
  await until(() => count("countersign_queue.job where state = 'active'") === '0');
  const children = childrenOf(runner.child.pid);

  freeze(worker);
  freeze(runner);
  await startWorkerProcess(p);

  await until(() => children.filter(isRunning).length === 1, 'only the watchdog to be left');
  runner.child.kill('SIGCONT');
  expect(JSON.parse((await runner.done).stdout).error.code).toBe('lease_expired');
  p.write({ 'shared/end': '' });
  await until(() => count("countersign.runs where status = 'succeeded'") === '3');

  const attempts = async (name: string) =>
    (await p.json('runs', name)).map(({ steps }) => steps[0].history.map(({ status }) => status));
  expect(await attempts('slow')).toEqual([['interrupted', 'succeeded']]);
  // The holder was not frozen, so its turn outlasted a whole lease.
  expect(await attempts('main')).toEqual([['succeeded'], ['succeeded']]);
  expect((await holder.done).code).toBe(0);
});
