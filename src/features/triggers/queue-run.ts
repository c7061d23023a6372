import { type Actor, TIMER } from '../../core/access/actor.ts';
import { CountersignError } from '../../core/errors.ts';
import type { RunCause } from '../../core/runs/run-cause.ts';
import { isError } from '../../core/yaml/problem.ts';
import { type Listing, workflowCache } from '../../host/project/workflows/workflow-cache.ts';
import { settleFolders } from '../../host/staging/folder-lock.ts';
import type { Writer } from '../../host/store/store.ts';
import type { Creation } from '../../runtime/runs/create-run.ts';
import { planRun, type RunRequest, readValid, type ValidWorkflow } from '../../runtime/runs/plan-run.ts';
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
  const whole = { ...request, cwd: project.workflowsDir };
  // Events come in bursts. Slots do not, so a large fleet of schedules keeps no definitions in memory.
  const read = cause.kind === 'schedule' ? readAfresh : readCached;
  const plan = await planRun(project, await read(runtime, whole), whole);
  return startRun(runtime, plan, by, { cause, queued: true, alongside });
}

function readAfresh(runtime: Runtime, request: RunRequest): Promise<ValidWorkflow> {
  return readValid(runtime.project, request, () => settleFolders(runtime));
}

/** A workflow's listing is replaced when any of its files changes, so what was read for it is good until then. */
const validated = new WeakMap<Listing, ValidWorkflow>();

async function readCached(runtime: Runtime, request: RunRequest): Promise<ValidWorkflow> {
  const cache = workflowCache(runtime.project);
  const listing = await cache.get(request.workflow);
  const known = listing && cache.sharedErrors().length === 0 && validated.get(listing);
  if (known) return known;
  const valid = await readAfresh(runtime, request);
  if (listing?.errors.length === 0) validated.set(listing, valid);
  return valid;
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
