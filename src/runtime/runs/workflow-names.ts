import { CountersignError } from '../../core/errors.ts';
import { suggest } from '../../core/text/words.ts';
import type { Project } from '../../host/project/project.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import type { Runtime } from '../runtime.ts';

/** Throws unless the workflow's files exist. */
export function requireWorkflow(project: Project, name: string): void {
  if (project.workflowFile(name)) return;
  throw new CountersignError('not_found', `There is no workflow "${name}".`, {
    hint: suggest(name, project.workflowNames()),
  });
}

/**
 * Throws unless a workflow has files or past runs. Call this when a list is empty, so that a mistyped name does not
 * look like a healthy workflow.
 */
export async function requireKnownWorkflow({ project, store }: Runtime, name: string | undefined): Promise<void> {
  if (name !== undefined && (await listRuns(store.db, { workflow: name, limit: 1 })).length === 0)
    requireWorkflow(project, name);
}
