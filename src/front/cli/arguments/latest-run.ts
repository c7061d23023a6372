import type { App } from '../../../app/app.ts';
import { runs } from '../../../app/lists/lists.ts';
import { CountersignError } from '../../../core/errors.ts';

/** Lets read-only commands take a workflow's name, meaning its latest run. Any other text is returned as an id. */
export async function orLatestRun(app: App, typed: string): Promise<string> {
  if (!app.project.workflowFile(typed)) return typed;
  const [latest] = await runs(app, { workflow: typed, limit: 1 });
  if (latest) return latest.id;
  throw new CountersignError('not_found', `"${typed}" has not run yet.`, { hint: 'Start it with "countersign run".' });
}
