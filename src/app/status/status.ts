import { ORDINARY_RUN } from '../../core/runs/purpose.ts';
import { UNENDED } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { isoTime } from '../../core/time/clock.ts';
import { workflowCache } from '../../host/project/workflows/workflow-cache.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import { liveWorkers } from '../../host/store/records/workers.ts';
import type { AddedToFleet, AddedToWorkflow, Fleet, StatusPart, Warning } from '../../runtime/feature/views.ts';
import type { App } from '../app.ts';
import { inbox } from '../lists/lists.ts';
import type { DecisionView } from '../views/decision-view.ts';
import { type RunHeadline, runHeadline, runHeadlines } from '../views/run-headline.ts';
import { type LockView, lockViews } from '../views/waiting-views.ts';
import { hostWarnings } from './host-warnings.ts';
import { type Recent, recentRuns } from './recent-runs.ts';

interface OwnWorkflowStatus {
  name: string;
  description: string | null;
  contract: string | null;
  /** How many errors `validate` finds in its files and its children's. */
  errors: number;
  last_run: RunHeadline | null;
  /** The statuses of its latest runs, newest first. */
  recent: string[];
  /** It has failed or been blocked since it last succeeded. Null if none of its latest runs did any of these. */
  failing: boolean | null;
  open_decisions: number;
}

export interface WorkflowStatus extends OwnWorkflowStatus, AddedToWorkflow {}

export interface WorkerView {
  id: string;
  host: string;
  pid: number;
  version: string;
  started_at: string;
}

export interface Status extends OwnStatus, AddedToFleet {}

interface OwnStatus {
  project: string;
  workflows: WorkflowStatus[];
  decisions: DecisionView[];
  /** The top runs that have not ended. */
  active: RunHeadline[];
  /** The locks that are held or waited for. */
  locks: LockView[];
  /** Each `serve` and `worker` that is alive. */
  workers: WorkerView[];
  /** A `project_error` is in the settings, `.env` or a feature's folder, and stops more workflows than one. */
  warnings: Warning[];
}

/** The fleet at a glance. A broken workflow is counted, and hides nothing else. */
export async function status(app: App): Promise<Status> {
  const { project, store } = app;
  const decisions = await inbox(app);
  const open = new Map<string, number>();
  for (const { workflow } of decisions) open.set(workflow, (open.get(workflow) ?? 0) + 1);
  const listings = await workflowCache(project).list();
  const unended = await listRuns(store.db, { purpose: ORDINARY_RUN, status: UNENDED });
  const recents = await recentRuns(
    store,
    listings.map(({ name }) => name),
    unended,
  );
  const workers = await workerViews(app);

  const fleet: Fleet = {
    workflows: listings.map((listing) => ({ listing, recent: (recents.get(listing.name) as Recent).statuses })),
    hasWorker: workers.length > 0,
  };
  const parts: StatusPart[] = [];
  for (const { views } of app.features) if (views?.status) parts.push(await views.status(app, fleet));

  const workflows: WorkflowStatus[] = [];
  for (const [index, { name, description, contract, errors }] of listings.entries()) {
    const { last, statuses } = recents.get(name) as Recent;
    const own: OwnWorkflowStatus = {
      name,
      description,
      contract,
      errors: errors.length,
      last_run: last ? await runHeadline(app, last) : null,
      recent: statuses,
      failing: isFailing(statuses),
      open_decisions: open.get(name) ?? 0,
    };
    workflows.push(Object.assign(own, ...parts.map((part) => part.workflows?.[index])));
  }
  const own: OwnStatus = {
    project: project.root,
    workflows,
    decisions,
    active: await runHeadlines(app, unended.filter(isTop)),
    locks: await lockViews(app),
    workers,
    warnings: [
      ...(await hostWarnings(app)),
      ...(await projectErrors(app)),
      ...parts.flatMap(({ warnings = [] }) => warnings),
    ],
  };
  return Object.assign(own, ...parts.map((part) => part.fleet));
}

/** `status` for a process that exits afterwards, and so keeps what it has read on the disk. */
export async function statusForCommand(app: App): Promise<Status> {
  const { withSavedListings } = await import('../../host/project/workflows/saved-listings.ts');
  return withSavedListings(app.project, () => status(app));
}

async function projectErrors({ project }: App): Promise<Warning[]> {
  const cache = workflowCache(project);
  return [...cache.sharedErrors(), ...(await cache.folderErrors())].map(({ file, line, column, message }) => ({
    code: 'project_error',
    message: `${file}:${line}:${column} ${message}`,
  }));
}

export async function workerViews({ store, owners }: App): Promise<WorkerView[]> {
  const workers = await liveWorkers(store.db, owners);
  return workers.map(({ owner, startedAt, address: _, ...rest }) => ({
    id: owner,
    ...rest,
    started_at: isoTime(startedAt),
  }));
}

function isFailing(recent: string[]): boolean | null {
  const ending = recent.find((status) => ['succeeded', 'failed', 'blocked'].includes(status));
  return ending === undefined ? null : ending !== 'succeeded';
}

function isTop({ parent }: RunSummary): boolean {
  return parent === null;
}
