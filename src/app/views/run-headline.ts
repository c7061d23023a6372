import { durationOf } from '../../core/runs/elapsed.ts';
import { isEnded, type RunStatus } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { isoTime } from '../../core/time/clock.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import { liveWorkers } from '../../host/store/records/workers.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import type { App } from '../app.ts';

export interface RunHeadline {
  id: string;
  workflow: string;
  status: RunStatus;
  /** It has work to do and no process is doing it. */
  stalled: boolean;
  /** It has been asked to end, and its processes or its `finally` steps have not ended yet. */
  cancelling: boolean;
  /** For a blocked run, the cause in a few words, such as "upgrade declined". */
  blocked_by: string | null;
  error: string | null;
  parent: string | null;
  created_at: string;
  finished_at: string | null;
  /** Null until it has ended. It leaves out `idle_ms`, the time that it lay ended before its retries. */
  duration_ms: number | null;
  idle_ms: number;
}

export async function runHeadline(app: App, run: RunSummary): Promise<RunHeadline> {
  const { owners, store } = app;
  const { id, workflow, status, error, parent } = run;
  const stalled =
    (status === 'running' || status === 'queued') &&
    !(await owners.isAlive(run.owner)) &&
    (await liveWorkers(store.db, owners)).length === 0;
  return {
    id,
    workflow,
    status,
    stalled,
    cancelling: run.cancelRequestedAt !== null && !isEnded(status),
    blocked_by: status === 'blocked' ? await blockedBy(app, id) : null,
    error,
    parent,
    created_at: isoTime(run.createdAt),
    finished_at: isoTime(run.finishedAt),
    duration_ms: durationOf(run.createdAt, run),
    idle_ms: run.idleMs,
  };
}

export function runHeadlines(app: App, runs: RunSummary[]): Promise<RunHeadline[]> {
  return Promise.all(runs.map((run) => runHeadline(app, run)));
}

export async function headlineOf(app: App, id: string): Promise<RunHeadline> {
  return runHeadline(app, await readRun(app.store, id));
}

/** The headline of the top run of the family that a run is in. */
export async function rootHeadline(app: App, id: string): Promise<RunHeadline> {
  return headlineOf(app, (await readRun(app.store, id)).root);
}

async function blockedBy({ store, features }: App, id: string): Promise<string | null> {
  const history = await historyOf(store, id);
  return features.map(({ views }) => views?.blockedBy?.(history)).find(Boolean) ?? null;
}
