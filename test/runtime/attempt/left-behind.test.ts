import { expect } from 'vitest';
import { workflow } from '../../support/project.ts';
import { sqliteTest } from '../../support/stores.ts';
import { isRunning } from '../../support/wait.ts';

const SERVER = { run: 'sleep 60 > /dev/null 2>&1 & echo $! >> "$STATE_DIR/marks"', sandbox: false };

sqliteTest.for([
  ['succeeded', [SERVER]],
  ['waiting', [SERVER, { checkpoint: 'Go on?' }]],
])('a runner killed just as it records its run as %s leaves no background process', async ([status, steps]) => {
  const p = workflow({ steps });
  await p.cli('pause');

  // Killed after each commit in turn, up to the one that records that status.
  for (let commit = 1; ; commit++) {
    expect((await p.killedAtCommit(`after ${commit}`, 'run', 'main')).signal).toBe('SIGKILL');
    const [run] = await p.json('runs');
    if (run?.status === status) break;
    if (run?.status === 'running') await p.cli('cancel', run.id);
  }

  expect(p.marks().length).toBeGreaterThan(0);
  expect(p.marks().map(Number).filter(isRunning)).toEqual([]);
});
