// Runs a workflow many times in this process, and prints what Pulse added to each run: its profiles and its review.
import { writeFileSync } from 'node:fs';
import { findProject, openApp } from '../../src/app/app.ts';
import { planRun } from '../../src/app/runs/plan-run.ts';
import { ENGINE } from '../../src/core/access/actor.ts';
import { pulse } from '../../src/features/pulse/feature.ts';
import { reviewRuns } from '../../src/features/pulse/operations/review/review-runs.ts';
import { drive } from '../../src/runtime/engine/drive.ts';
import { startRun } from '../../src/runtime/runs/start-run.ts';
import { feedOf, random, recordsOn, save } from './feeds.mjs';

async function main(runs) {
  const project = findProject('.');
  const app = await openApp(project, { create: true });
  const costs = [];
  const timed = async (work) => {
    const [began, used] = [performance.now(), process.cpuUsage()];
    const result = await work();
    const { user, system } = process.cpuUsage(used);
    costs.at(-1).ms += performance.now() - began;
    costs.at(-1).cpuMs += (user + system) / 1000;
    return result;
  };
  let profiled = 0;
  const inspect = async (...attempt) => {
    profiled++;
    const finish = await timed(() => pulse.inspect(...attempt));
    return (result) => timed(() => finish(result));
  };
  app.features = app.features.map((feature) => (feature === pulse ? { ...pulse, inspect } : feature));

  const next = random(1);
  const feed = { ...feedOf(next), rows: 25, newColumnOn: 0 };
  const plan = await planRun(project, { workflow: 'small', cwd: '.' });
  for (let day = 0; day < runs; day++) {
    writeFileSync('workflows/small/feed.csv', save('csv', recordsOn(feed, day, next)));
    costs.push({ ms: 0, cpuMs: 0 });
    await drive(app, await startRun(app, plan, ENGINE), { snapshot: plan.snapshot });
    await timed(() => reviewRuns(app));
  }
  await app.close();
  if (profiled !== runs) throw new Error(`Profiling was timed in ${profiled} of ${runs} runs.`);
  console.log(JSON.stringify(costs));
}

main(Number(process.argv[2]));
