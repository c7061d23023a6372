import { CountersignError } from '../../core/errors.ts';
import { suggest } from '../../core/text/words.ts';
import type { Project } from '../../host/project/project.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import type { Runtime } from '../runtime.ts';

/** For an operation that needs the workflow's files. */
export function requireWorkflow(project: Project, name: string): void {
  if (project.workflowFile(name)) return;
  throw new CountersignError('not_found', `There is no workflow "${name}".`, {
    hint: suggest(name, project.workflowNames()),
  });
}

/** For a list that came out empty, where a mistyped name would look healthy. A workflow's history outlives its files. */
export async function requireKnownWorkflow({ project, store }: Runtime, name: string | undefined): Promise<void> {
  if (name !== undefined && (await listRuns(store.db, { workflow: name, limit: 1 })).length === 0)
    requireWorkflow(project, name);
}
