import { cpSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { ENGINE } from '../../core/access/actor.ts';
import { packagePath } from '../../host/package.ts';
import { Project } from '../../host/project/project.ts';
import { startRun } from '../../runtime/runs/start-run.ts';
import { openApp } from '../app.ts';
import { EXTENSIONS } from '../features.ts';
import { continueRun } from '../runs/continue-run.ts';
import { planRun } from '../runs/plan-run.ts';
import { type RunView, runView } from '../views/run-view.ts';
import { DAY_MS, writeExports } from './shop-data.ts';

export const DEMO_WORKFLOW = 'restock';

const HEALTHY_MORNINGS = 6;
const UPGRADES = 'upgrades';

/** A scratch copy of the example project, which the user is free to keep and change. Its upgrade is yet to come. */
export function copyDemo(): Project {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-demo-')));
  cpSync(packagePath('examples', 'demo'), folder, {
    recursive: true,
    filter: (path) => !['.countersign', 'tests', UPGRADES].includes(basename(path)),
  });
  return new Project(folder, EXTENSIONS);
}

/**
 * Makes the demo's past, by real runs under a clock that is set back: healthy mornings, and then today's, on which
 * a column has been renamed. None of them reaches the gate, so nobody's approval is made up.
 */
export async function* demoMornings(
  project: Project,
  signal?: AbortSignal,
): AsyncGenerator<{ daysAgo: number; run: RunView }> {
  let daysAgo = HEALTHY_MORNINGS;
  const app = await openApp(project, { create: true, clock: { now: () => Date.now() - daysAgo * DAY_MS } });
  try {
    const plan = await planRun(project, { workflow: DEMO_WORKFLOW, cwd: project.root });
    for (; daysAgo >= 0 && !signal?.aborted; daysAgo--) {
      writeExports(join(project.workflowsDir, DEMO_WORKFLOW), Date.now(), daysAgo);
      const id = await startRun(app, plan, ENGINE, { cause: { kind: 'demo' } });
      await continueRun(app, id, { waitFor: 'nothing', snapshot: plan.snapshot, signal });
      yield { daysAgo, run: await runView(app, id) };
    }
  } finally {
    await app.close();
  }
}

/** Adds a rung to the demo's ladder. The workflow's next run applies it first. */
export function addDemoUpgrade(project: Project): void {
  cpSync(packagePath('examples', 'demo', UPGRADES), join(project.root, UPGRADES), { recursive: true });
}
