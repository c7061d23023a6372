import type { Actor } from '../../../core/access/actor.ts';
import { refuseStep } from '../../../core/access/permissions.ts';
import { PROJECT_STREAM, workflowOf, workflowStream } from '../../../core/journal/streams.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { requireWorkflow } from '../../../runtime/runs/workflow-names.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { newEvent } from '../../../runtime/runtime.ts';
import { findPause, listPauses } from '../store.ts';

export interface PauseView {
  /** Null for the fleet. */
  workflow: string | null;
  paused: boolean;
  since: string | null;
  /** False if it was so already. */
  changed: boolean;
  /** What else is paused and bears on it: the fleet, or for the fleet, each workflow that is paused by itself. */
  also_paused: string[];
}

/** Stops or restarts the schedules of a workflow, or of the fleet. Runs that have begun, and other triggers, go on. */
export async function setPaused(
  runtime: Runtime,
  workflow: string | undefined,
  paused: boolean,
  by: Actor,
): Promise<PauseView> {
  refuseStep(by, 'pause or unpause schedules');
  if (workflow !== undefined) requireWorkflow(runtime.project, workflow);
  const stream = workflow === undefined ? PROJECT_STREAM : workflowStream(workflow);
  const changed = await runtime.store.write(async (tx) => {
    await tx.lock(stream);
    if (((await findPause(tx.db, stream))?.endedAt === null) === paused) return false;
    await tx.append(stream, [newEvent(runtime, by, { type: paused ? 'pause.began' : 'pause.ended' })]);
    return true;
  });
  const lasting = (await listPauses(runtime.store.db, workflow)).filter(({ endedAt }) => endedAt === null);
  return {
    workflow: workflow ?? null,
    paused,
    since: isoTime(lasting.find((pause) => pause.stream === stream)?.beganAt),
    changed,
    also_paused: lasting.flatMap((pause) => (pause.stream === stream ? [] : (workflowOf(pause.stream) ?? 'the fleet'))),
  };
}
