import { isError } from '../core/definition/problem.ts';
import { listRuns } from '../host/store/runs.ts';
import type { App } from './app.ts';
import { inbox } from './lists.ts';
import { validate } from './validate.ts';
import type { DecisionView } from './views/decision-view.ts';
import { type RunHeadline, runHeadline, runHeadlines } from './views/run-view.ts';

const RECENT_RUNS = 10;

export interface WorkflowStatus {
  name: string;
  description: string | null;
  contract: string | null;
  /** How many errors `validate` finds in its file. */
  errors: number;
  last_run: RunHeadline | null;
  /** The statuses of its latest runs, newest first. */
  recent: string[];
  open_decisions: number;
}

export interface Status {
  project: string;
  workflows: WorkflowStatus[];
  decisions: DecisionView[];
  /** The top runs that have not ended. */
  active: RunHeadline[];
}

/** The fleet at a glance. A broken workflow is counted, and hides nothing else. */
export async function status(app: App): Promise<Status> {
  const { project, store } = app;
  const { loader, problems } = project.exists
    ? await validate(project, project.root)
    : { loader: undefined, problems: [] };
  const decisions = await inbox(app);
  const workflows: WorkflowStatus[] = [];
  for (const name of project.workflowNames()) {
    const workflow = loader?.definitions.get(name)?.workflow;
    const recent = await listRuns(store.db, { workflow: name, limit: RECENT_RUNS });
    workflows.push({
      name,
      description: workflow?.description ?? null,
      contract: workflow?.contract ?? null,
      errors: problems.filter((problem) => isError(problem) && problem.file.startsWith(`workflows/${name}/`)).length,
      last_run: recent[0] ? await runHeadline(app, recent[0]) : null,
      recent: recent.map((run) => run.status),
      open_decisions: decisions.filter((decision) => decision.workflow === name).length,
    });
  }
  const active = await listRuns(store.db, { status: ['queued', 'running', 'waiting'] });
  return {
    project: project.root,
    workflows,
    decisions,
    active: await runHeadlines(
      app,
      active.filter(({ parent }) => !parent),
    ),
  };
}
