import { PROJECT_STREAM } from '../../core/journal/streams.ts';
import { UNENDED } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { isoTime } from '../../core/time/clock.ts';
import { failingTargets } from '../../features/notify/store.ts';
import { type PulseStatus, pulseViewer } from '../../features/pulse/views/pulse-status.ts';
import { likelyRenames } from '../../features/triggers/operations/likely-renames.ts';
import { type ScheduleView, scheduleViewer } from '../../features/triggers/operations/schedules.ts';
import { isPaused, listPauses } from '../../features/triggers/store.ts';
import { catalogueOf } from '../../host/project/catalogue.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import { liveWorkers } from '../../host/store/records/workers.ts';
import type { App } from '../app.ts';
import { inbox } from '../lists/lists.ts';
import type { DecisionView } from '../views/decision-view.ts';
import { type RunHeadline, runHeadline, runHeadlines } from '../views/run-view.ts';
import { type HostWarning, hostWarnings } from './host-warnings.ts';
import { type Recent, recentRuns } from './recent-runs.ts';

export interface WorkflowStatus {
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
  pulse: PulseStatus;
  schedules: ScheduleView[];
  /** By itself or with the fleet. */
  paused: boolean;
  /** The soonest slot of its schedules. Null while it is paused, or may be another workflow renamed. */
  next_fire: string | null;
  /** The slots of its schedules that were missed in the past seven days. */
  missed: number;
}

export interface WorkerView {
  id: string;
  host: string;
  pid: number;
  version: string;
  started_at: string;
}

export interface Status {
  project: string;
  workflows: WorkflowStatus[];
  decisions: DecisionView[];
  /** The top runs that have not ended. */
  active: RunHeadline[];
  /** The whole fleet is paused. */
  paused: boolean;
  /** Each `serve` and `worker` that is alive. */
  workers: WorkerView[];
  /** A `project_error` is in the settings, `.env` or the ladder, and stops more workflows than one. */
  warnings: {
    code: 'project_error' | 'likely_rename' | 'no_scheduler' | 'notices_waiting' | HostWarning['code'];
    message: string;
  }[];
}

/** The fleet at a glance. A broken workflow is counted, and hides nothing else. */
export async function status(app: App): Promise<Status> {
  const { project, store } = app;
  const decisions = await inbox(app);
  const open = new Map<string, number>();
  for (const { workflow } of decisions) open.set(workflow, (open.get(workflow) ?? 0) + 1);
  const pauses = (await listPauses(store.db)).filter(({ endedAt }) => endedAt === null);
  const view = await scheduleViewer(app);
  const listings = await catalogueOf(project).list();
  const unended = await listRuns(store.db, { purpose: 'workflow', status: UNENDED });
  const recents = await recentRuns(
    store,
    listings.map(({ name }) => name),
    unended,
  );
  const renames = await likelyRenames(app);
  const pulseOf = await pulseViewer(app);

  const workflows: WorkflowStatus[] = [];
  for (const { name, description, contract, errors, ...listing } of listings) {
    const { last, statuses } = recents.get(name) as Recent;
    const schedules = listing.schedules.map((schedule) => view(name, schedule));
    const paused = isPaused(pauses, name);
    workflows.push({
      name,
      description,
      contract,
      errors: errors.length,
      last_run: last ? await runHeadline(app, last) : null,
      recent: statuses,
      failing: isFailing(statuses),
      open_decisions: open.get(name) ?? 0,
      pulse: await pulseOf(name, statuses, listing.goals),
      schedules,
      paused,
      next_fire:
        paused || renames.some(({ to }) => to === name)
          ? null
          : (schedules.flatMap(({ next }) => next ?? []).sort()[0] ?? null),
      missed: schedules.reduce((sum, { missed }) => sum + missed, 0),
    });
  }

  const workers = await workerViews(app);
  const isUnserved = workers.length === 0 && workflows.some(({ next_fire }) => next_fire);
  return {
    project: project.root,
    workflows,
    decisions,
    active: await runHeadlines(app, unended.filter(isTop)),
    paused: pauses.some(({ stream }) => stream === PROJECT_STREAM),
    workers,
    warnings: [
      ...(await hostWarnings(app)),
      ...renames.map(({ message }) => ({ code: 'likely_rename' as const, message })),
      ...(await warningsOf(app, isUnserved)),
    ],
  };
}

export async function workerViews({ store, owners }: App): Promise<WorkerView[]> {
  const workers = await liveWorkers(store.db, owners);
  return workers.map(({ owner, startedAt, ...rest }) => ({ id: owner, ...rest, started_at: isoTime(startedAt) }));
}

async function warningsOf({ project, store }: App, isUnserved: boolean): Promise<Status['warnings']> {
  const catalogue = catalogueOf(project);
  const warnings: Status['warnings'] = [];
  for (const { file, line, column, message } of [...catalogue.sharedErrors(), ...(await catalogue.ladderErrors())])
    warnings.push({ code: 'project_error', message: `${file}:${line}:${column} ${message}` });
  if (isUnserved)
    warnings.push({ code: 'no_scheduler', message: 'No scheduler is running, so no schedule will fire.' });
  for (const { target, error } of await failingTargets(store.db))
    warnings.push({ code: 'notices_waiting', message: `Notices are waiting for ${target}. ${error}` });
  return warnings;
}

function isFailing(recent: string[]): boolean | null {
  const ending = recent.find((status) => ['succeeded', 'failed', 'blocked'].includes(status));
  return ending === undefined ? null : ending !== 'succeeded';
}

function isTop({ parent }: RunSummary): boolean {
  return parent === null;
}
