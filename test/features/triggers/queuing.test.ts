import { expect, test } from 'vitest';
import { turn, withAgent } from '../../runtime/turns/support.ts';
import { until } from '../../support/wait.ts';
import { MARK, startWorker } from './support.ts';

test("runs that only queue for an agent leave a worker's places to others", async () => {
  const timer = { checkpoint: 'Go?', reviews: [], auto_advance: { option: 'approve', after: '30s' } };
  const p = withAgent(
    'until [ -e "$SHARED/end" ]; do sleep 0.05; done',
    { steps: [timer, turn('work')] },
    { agent: { concurrency: 1 }, files: { 'workflows/plain/workflow.yaml': { steps: [timer, MARK] } } },
  ).setClock();
  for (const name of ['main', 'main', 'main', 'plain']) await p.advanceClock(1000).cli('run', name, '--no-wait');

  const worker = await startWorker(p.advanceClock(30_000), '--max-runs', '2');

  await until(() => p.marks('marks', 'plain').length === 1);
  p.write({ 'shared/end': '' });
  await worker.logged('run.succeeded', 4);
  expect((await p.json('runs')).map(({ status }) => status)).toEqual(Array(4).fill('succeeded'));
});
