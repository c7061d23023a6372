import { findProject, openApp } from '../../src/app/app.ts';
import { planRun } from '../../src/app/runs/plan-run.ts';
import { startRun } from '../../src/runtime/runs/start-run.ts';
import type { TestProject } from './project.ts';

/** Leaves runs for workers to take up. It works in this process, since a command for each would be slow. */
export async function queueRuns(p: TestProject, workflow: string, count: number) {
  p.completeSettings();
  const project = findProject(p.root);
  const app = await openApp(project, { create: true, environment: p.env });
  try {
    const plan = await planRun(project, { workflow, cwd: p.root });
    const by = { kind: 'person', name: 'test', channel: 'cli' } as const;
    for (let n = 0; n < count; n++) await startRun(app, plan, by, { queued: true });
  } finally {
    await app.close();
  }
}
