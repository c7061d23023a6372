import { expect, test } from 'vitest';
import { workflow } from '../../../support/project.ts';
import { mark } from '../../../support/steps.ts';
import { isRunning, until } from '../../../support/wait.ts';
import { relay } from './relay.ts';

test('a connection that is lost just before or just after a commit neither loses nor repeats it', async () => {
  const p = workflow({ steps: ['a', 'b', 'c', 'd'].map((id) => mark(id)) });
  let commits = 0;
  await relay(p, (message) =>
    message.includes('commit\0') ? (['cut before', 'pass', 'cut after', 'pass'] as const)[commits++ % 4] : 'pass',
  );

  const run = await p.json('run', 'main');

  expect(commits).toBeGreaterThan(12);
  expect(run.steps.map(({ status, attempts }) => [status, attempts])).toEqual(Array(4).fill(['succeeded', 1]));
  expect(p.marks()).toEqual(['a', 'b', 'c', 'd']);
  const bodies = 'select count(*) - count(distinct stream || body) from countersign.events';
  expect(p.database.sql(bodies)).toBe('0');
});

test('a runner whose database stops answering ends its steps', async () => {
  const p = workflow({ steps: [{ run: 'echo $$ >> "$STATE_DIR/marks"; sleep 600', sandbox: false }] });
  let isCutOff = false;
  await relay(p, () => (isCutOff ? 'swallow' : 'pass'));
  const runner = p.start('run', 'main');
  const pid = Number(await until(() => p.marks()[0]));

  isCutOff = true;

  await until(() => !isRunning(pid));
  await runner.kill();
});
