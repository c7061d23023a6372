import type { Project } from '../../host/project/project.ts';
import { settleFolders } from '../../host/staging/folder-lock.ts';
import type { RunPlan, RunRequest } from '../../runtime/runs/plan-run.ts';
import { readPlan } from '../../runtime/runs/plan-run.ts';
import { openApp } from '../app.ts';

/** Plans a run for a caller that has not opened the store, and will open it only if the plan is valid. */
export function planRun(project: Project, request: RunRequest): Promise<RunPlan> {
  return readPlan(project, request, async () => {
    const app = await openApp(project);
    await settleFolders(app).finally(() => app.close());
  });
}
