import type { Actor } from '../../../core/access/actor.ts';
import { refuseStep } from '../../../core/access/permissions.ts';
import { PROJECT_STREAM, workflowOf, workflowStream } from '../../../core/journal/streams.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { requireWorkflow } from '../../../runtime/runs/workflow-names.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { newEvent } from '../../../runtime/runtime.ts';
import { countPausedEvents } from '../store/events.ts';
import { isStreamPaused, listPauses } from '../store/schedules.ts';
import type { PauseView } from '../views/schedule-view.ts';

/**
 * Stops or restarts the triggers of a workflow, or of the fleet. Runs that have begun go on, and callers can still
 * start new ones.
 */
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
    if ((await isStreamPaused(tx.db, stream)) === paused) return false;
    await tx.append(stream, [newEvent(runtime, by, { type: paused ? 'pause.began' : 'pause.ended' })]);
    return true;
  });
  const pauses = await listPauses(runtime.store.db, workflow);
  const active = pauses.filter(({ endedAt }) => endedAt === null);
  const ended = changed && !paused ? pauses.find((pause) => pause.stream === stream) : undefined;
  return {
    workflow: workflow ?? null,
    paused,
    since: isoTime(active.find((pause) => pause.stream === stream)?.beganAt),
    changed,
    also_paused: active.flatMap((pause) => (pause.stream === stream ? [] : (workflowOf(pause.stream) ?? 'the fleet'))),
    paused_events: ended ? await countPausedEvents(runtime.store.db, workflow, ended.beganAt) : 0,
  };
}
