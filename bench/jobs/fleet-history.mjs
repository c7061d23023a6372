// Fills the project in the working folder. `runs N` gives each workflow N past runs; `gates N START SPAN` opens N soft
// gates whose deadlines are spread over SPAN milliseconds from the time START.
import { findProject, openApp } from '../../src/app/app.ts';
import { continueRun } from '../../src/app/runs/continue-run.ts';
import { planRun } from '../../src/app/runs/plan-run.ts';
import { TIMER } from '../../src/core/access/actor.ts';
import { runStream, workflowStream } from '../../src/core/journal/streams.ts';
import { newId } from '../../src/host/ids.ts';
import { startRun } from '../../src/runtime/runs/start-run.ts';

const DAY_MS = 86_400_000;
const GATE_MS = 3_600_000;

// The history ends before the gates open. A timer that starts on a clock behind the journal would be given more time.
let now = Date.now() - 2 * GATE_MS;

async function run(app, workflow) {
  const id = await startRun(app, await planRun(app.project, { workflow, cwd: app.project.root }), TIMER);
  await continueRun(app, id, { waitFor: 'nothing' });
  return id;
}

/** One real run's events are written again for each day and workflow, through the store. Its evidence is not copied. */
async function addRuns(app, days) {
  const names = app.project.workflowNames().filter((name) => name !== 'gated');
  const model = await run(app, names[0]);
  const events = await app.store.events(runStream(model));
  for (let day = days; day > 0; day--) {
    await app.store.write(async (tx) => {
      for (const [index, workflow] of names.entries()) {
        const id = newId('r');
        const stamp = { at: now - day * DAY_MS + index, actor: TIMER };
        const { seq } = await tx.append(workflowStream(workflow), [{ type: 'workflow.run_added', run: id, ...stamp }]);
        const [created, ...rest] = events.map((event) => ({ ...event, at: stamp.at }));
        const head = await tx.append(runStream(id), [{ ...created, run: id, workflow, position: seq }, ...rest]);
        await tx.append(workflowStream(workflow), [
          { type: 'workflow.run_sealed', run: id, status: 'succeeded', head, ...stamp },
        ]);
      }
      // Past runs have been reviewed and followed long ago. Left due, that work would fall into the measurements.
      await tx.db.deleteFrom('due').execute();
    });
  }
}

/** Each is a real run, made under a clock that is set to an hour before its deadline. */
async function addGates(app, count, start, span) {
  for (let gate = 0; gate < count; gate++) {
    now = Math.round(start + (gate * span) / count) - GATE_MS;
    await run(app, 'gated');
  }
}

async function main([job, ...numbers]) {
  const app = await openApp(findProject(process.cwd()), { create: true, clock: { now: () => now } });
  await (job === 'runs' ? addRuns : addGates)(app, ...numbers.map(Number));
  await app.close();
}

main(process.argv.slice(2));
