import { expect, test } from 'vitest';
import { workflow } from '../../../support/project.ts';
import { isRunning, until } from '../../../support/wait.ts';

test('the scripts of a killed runner end with it, since its successor may be on another machine', async () => {
  const steps = [{ run: 'sleep 600 > /dev/null 2>&1 & echo $! > first' }, { run: 'echo $$ > second; sleep 600' }];
  const p = workflow({ steps: [{ lock: 'site', steps }] }, { 'countersign.yaml': 'sandbox: off' });
  const runner = p.start('run', 'main');
  const pidIn = (name: string) => p.exists('workflows/main', name) && Number(p.read('workflows/main', name));
  const pids = [await until(() => pidIn('second')), pidIn('first')];
  expect(pids.map(isRunning)).toEqual([true, true]);

  runner.signal('SIGKILL');
  await until(() => !pids.some(isRunning), 'both scripts to end');
});
