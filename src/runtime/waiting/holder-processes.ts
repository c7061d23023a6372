import { ENGINE } from '../../core/access/actor.ts';
import { CountersignError } from '../../core/errors.ts';
import { runStream } from '../../core/journal/streams.ts';
import type { Visit } from '../../core/next/state.ts';
import { UNENDED } from '../../core/runs/run-events.ts';
import type { AttemptRecord } from '../../core/runs/run-history.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { isTask } from '../../core/workflow/step-kinds.ts';
import { endProcesses, hasProcesses, ProcessesLeft } from '../../host/process/end-processes.ts';
import { removeMirrors } from '../../host/sandbox/guard/project-guard.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import { lockQueue } from '../../host/store/records/locks.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { endEarlierProcesses } from '../engine/earlier-processes.ts';
import { lockWithWorkflow, readRun, takeOwnershipIn } from '../engine/ownership.ts';
import { appendFromOutside } from '../runs/request-change.ts';
import { newEvent, type Runtime } from '../runtime.ts';

/**
 * Ends whatever a lock's holder has left running, such as a script's background process. Throws `ProcessesLeft` if one
 * survives, and the lock must then stay held.
 */
export async function endProcessesOf({ runtime, background }: ActiveRun, holder: Visit): Promise<void> {
  for (const { process, dir } of attemptsIn(holder))
    if (process && (background.some(({ pid }) => pid === process.pid) || hasProcesses(process)))
      await endProcesses({ groups: [process], folder: runtime.evidence.path(dir) });
}

function attemptsIn(visit: Visit): AttemptRecord[] {
  if (visit.kind !== 'group') return isTask(visit) ? visit.own.attempts : [];
  // A scope lists only the latest visit to each step, and a `goto` may have made earlier ones.
  const visits = visit.own.scopes.flatMap((scope) => [...scope.visits.values()]);
  for (const { previous, scope } of visits) if (previous?.scope === scope) visits.push(previous);
  return visits.flatMap(attemptsIn);
}

/**
 * Takes the locks away from a top-level run whose process has died or was interrupted, once all that it started is gone.
 * The run stays interrupted, and asks for its locks again when it is resumed.
 */
export async function freeAbandonedLocks(runtime: Runtime, seen: RunSummary): Promise<void> {
  const { id: root } = seen;
  const { store, project, driving } = runtime;
  if (driving.has(root)) return;
  driving.add(root);
  try {
    const owner = await runtime.owners.self();
    const claimed = await store.write(async (tx) => {
      await lockWithWorkflow(tx, seen);
      // If someone has resumed the run since the caller saw it, it may now be parked, with every right to its locks.
      return (await readRun(tx, root)).epoch === seen.epoch ? takeOwnershipIn(runtime, tx, root, owner) : undefined;
    });
    if (claimed !== 'claimed' && claimed !== 'taken_over') return;
    for (const { id } of await listRuns(store.db, { root, status: UNENDED })) {
      const attempts = [...(await historyOf(store, id)).visits.values()].flatMap((visit) => visit.attempts);
      const groups = attempts.flatMap(({ process }) => process ?? []);
      await endEarlierProcesses(runtime, id, groups);
      removeMirrors(project, id);
    }
    await store.write(async (tx) => {
      const reason = 'Its process stopped, and its locks went to the runs that waited for them.';
      await tx.append(runStream(root), [newEvent(runtime, ENGINE, { type: 'run.interrupted', reason })]);
      for (const { run, path } of (await lockQueue(tx.db)).filter((request) => request.root === root))
        await appendFromOutside(runtime, tx, run, [newEvent(runtime, ENGINE, { type: 'lock.released', path })]);
    });
  } catch (error) {
    if (!(error instanceof ProcessesLeft)) throw error;
    throw new CountersignError('host', `The locks of ${root} cannot be freed. ${error.message}`, {
      code: 'processes_left',
    });
  } finally {
    driving.delete(root);
  }
}
