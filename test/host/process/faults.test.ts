import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterEach, expect, onTestFinished, vi } from 'vitest';
import { endProcesses } from '../../../src/host/process/end-processes.ts';
import { startTimeOf } from '../../../src/host/process/process-table.ts';
import { Shells } from '../../../src/host/process/shells.ts';
import { runInProcess } from '../../support/in-process.ts';
import { needs } from '../../support/needs.ts';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { sqliteTest as test } from '../../support/stores.ts';
import { isRunning } from '../../support/wait.ts';

const NO_SANDBOX = { 'countersign.yaml': 'sandbox: off' };

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

/** Each reading of the clock is `ms` after the one before. */
function racingClock(ms: number) {
  let now = performance.now();
  vi.spyOn(performance, 'now').mockImplementation(() => (now += ms));
}

test('a process that ignores SIGTERM is killed although the machine stalls past the grace period', async () => {
  const child = spawn('bash', ['-c', 'trap "" TERM; echo ready; exec sleep 600'], { detached: true });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  const groups = [{ pid: child.pid, startedAt: startTimeOf(child.pid) }];
  vi.spyOn(performance, 'now').mockReturnValueOnce(0).mockReturnValueOnce(0).mockReturnValue(60_000);

  await endProcesses({ groups, folder: '/nowhere', watched: true });

  expect(isRunning(child.pid)).toBe(false);
});

test('a step whose process cannot be killed fails with its id, and is not tried again beside it', async () => {
  const step = mark('work', 'echo $$ > "$STATE_DIR/pid"; exec sleep 600', { timeout: '1s', retry: 2 });
  const p = workflow({ steps: [step] }, NO_SANDBOX);
  const kill = process.kill.bind(process);
  const pid = () => Number(p.read('.countersign/state/main/pid'));
  onTestFinished(() => void kill(pid(), 'SIGKILL'));
  vi.spyOn(process, 'kill').mockImplementation((target, signal) => {
    if (!signal) return kill(target, signal);
    // On a busy machine the step can time out before its shell has written anything.
    if (p.marks('pid').length > 0) racingClock(3000);
    throw Object.assign(new Error('kill EPERM'), { code: 'EPERM' });
  });

  const run = await (await runInProcess(p)).view();

  expect(run).toMatchObject({ status: 'failed', error: expect.stringContaining(`End them yourself: ${pid()}`) });
  expect(p.marks()).toEqual(['work']);
});

test('a failure to close the shells leaves nothing in the background, and is recorded', async () => {
  const p = workflow({ steps: [{ run: 'sleep 600 >/dev/null 2>&1 & echo $! > "$STATE_DIR/pid"' }] }, NO_SANDBOX);
  vi.spyOn(Shells.prototype, 'close').mockRejectedValue(new Error('The shells are stuck.'));

  await expect(runInProcess(p)).rejects.toThrow('The shells are stuck.');

  expect(isRunning(Number(p.read('.countersign/state/main/pid')))).toBe(false);
  expect(await p.json('runs')).toMatchObject([{ status: 'queued', error: 'The shells are stuck.' }]);
});

test('real pipes are made again once the temporary folder works again', async (context) => {
  needs(context, process.platform === 'linux', 'Linux');
  vi.resetModules();
  const { Pipe } = await import('../../../src/host/process/pipes.ts');

  vi.stubEnv('TMPDIR', '/dev/null/missing');
  expect(Pipe.take()).toBeUndefined();
  vi.unstubAllEnvs();

  expect(Pipe.take()).toBeDefined();
});
