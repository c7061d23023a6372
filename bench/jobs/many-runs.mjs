// Starts many runs of the workflow "main" from one process, and prints how many milliseconds that took.
// With "queued" it leaves them for workers. Otherwise it carries each to its end before it starts the next.
import { findProject, openApp } from '../../src/app/app.ts';
import { continueRun } from '../../src/app/runs/continue-run.ts';
import { planRun } from '../../src/app/runs/plan-run.ts';
import { startRun } from '../../src/runtime/runs/start-run.ts';

async function main(count, queued) {
  const project = findProject(process.cwd());
  const app = await openApp(project, { create: true });
  const plan = await planRun(project, { workflow: 'main', cwd: project.root });
  const began = performance.now();
  for (let n = 0; n < count; n++) {
    const run = await startRun(app, plan, { kind: 'program', name: 'bench', channel: 'cli' }, { queued });
    const result = queued || (await continueRun(app, run, { waitFor: 'nothing', snapshot: plan.snapshot }));
    if (!queued && result !== 'ended') throw new Error(`${run} is ${result}.`);
  }
  console.log(performance.now() - began);
  await app.close();
}

main(Number(process.argv[2]), process.argv[3] === 'queued');
