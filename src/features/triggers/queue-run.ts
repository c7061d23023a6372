import { type Actor, TIMER } from '../../core/access/actor.ts';
import { CountersignError } from '../../core/errors.ts';
import type { RunCause } from '../../core/runs/run-cause.ts';
import { isError } from '../../core/yaml/problem.ts';
import { settleFolders } from '../../host/staging/folder-lock.ts';
import type { Writer } from '../../host/store/store.ts';
import type { Creation } from '../../runtime/runs/create-run.ts';
import { type RunRequest, readPlan } from '../../runtime/runs/plan-run.ts';
import { requestCancelIn } from '../../runtime/runs/request-change.ts';
import { startRun } from '../../runtime/runs/start-run.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { ActiveRunRow } from './model/overlap.ts';

interface Firing extends Pick<RunRequest, 'workflow' | 'inputs' | 'typed'> {
  cause: RunCause;
  by: Actor;
  /** Records the firing's outcome, in the transaction that records the run. If it throws, neither is recorded. */
  alongside: NonNullable<Creation['alongside']>;
}

/** Queues a run for a trigger that has fired. Every kind of trigger starts its runs here. */
export async function queueRun(runtime: Runtime, { cause, by, alongside, ...request }: Firing): Promise<string> {
  const { project } = runtime;
  const plan = await readPlan(project, { ...request, cwd: project.workflowsDir }, () => settleFolders(runtime));
  return startRun(runtime, plan, by, { cause, queued: true, alongside });
}

/** Why `queueRun` failed, if trying again would not help. Any other error, such as a full disk, is thrown again. */
export function lastingFailure(error: unknown): string {
  if (!(error instanceof CountersignError) || error.kind === 'host') throw error;
  const problem = error.problems.find(isError);
  return problem ? `${problem.file} has errors.` : error.message;
}

/** Cancels runs for `overlap: replace`. */
export async function replaceRuns(
  runtime: Runtime,
  tx: Writer,
  runs: ActiveRunRow[],
  successor: string,
): Promise<void> {
  for (const { id } of runs)
    await requestCancelIn(runtime, tx, id, { status: 'cancelled', reason: `Replaced by ${successor}.`, by: TIMER });
}
