import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { findProject, openApp } from '../../../../src/app/app.ts';
import { startWorker } from '../../../../src/app/worker/worker.ts';
import { workflow } from '../../../support/project.ts';
import { queueRuns } from '../../../support/queue-runs.ts';
import { until } from '../../../support/wait.ts';

test('a worker that is slow to start puts no job back, so its runs keep their order', async () => {
  const p = workflow({ steps: [{ run: 'true' }] });
  await queueRuns(p, 'main', 2);
  const app = await openApp(findProject(p.root), { create: true, environment: p.env });
  const takenJobs = () => p.database.sql("select state from countersign_queue.job where state <> 'created'").trim();
  let takenMeanwhile: string;
  const slowFeature = {
    async work() {
      await until(takenJobs);
      await delay(500);
      takenMeanwhile = takenJobs();
      return {};
    },
  };
  const succeeded = [];
  const log = (_level, event, _message, fields) => event === 'run.succeeded' && succeeded.push(fields.run);
  const stop = new AbortController();

  const slowApp = { ...app, features: [...app.features, slowFeature] };
  const worker = await startWorker(slowApp, { signal: stop.signal, log, maxRuns: 1 });
  onTestFinished(async () => {
    stop.abort();
    await worker.done;
    await app.close();
  });

  expect(takenMeanwhile).toBe('active');
  await until(() => succeeded.length === 2);
});
