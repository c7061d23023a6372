import type { Actor } from '../../../core/access/actor.ts';
import { refuseStep } from '../../../core/access/permissions.ts';
import { CountersignError, refusal } from '../../../core/errors.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { count } from '../../../core/text/words.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { refuseProblems } from '../../../host/project/workflows/definitions.ts';
import { type Listing, workflowCache } from '../../../host/project/workflows/workflow-cache.ts';
import type { Writer } from '../../../host/store/store.ts';
import { requireWorkflow } from '../../../runtime/runs/workflow-names.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import { TRIGGER_LIMITS } from '../model/limits.ts';
import { isPaused } from '../model/pause.ts';
import { type SlotRange, slotsIn } from '../model/slot-range.ts';
import { queueRun } from '../queue-run.ts';
import { listPauses } from '../store/schedules.ts';
import type { BackfillView } from '../views/schedule-view.ts';

/**
 * Queues a run for each past slot in a range, oldest first, whatever became of that slot at the time. The runs take
 * turns unless their schedule has `overlap: allow`.
 */
export async function backfill(
  runtime: Runtime,
  { workflow, dryRun, ...range }: SlotRange & { workflow: string; dryRun?: boolean | undefined },
  by: Actor,
): Promise<BackfillView[]> {
  const { project, store, clock } = runtime;
  refuseStep(by, 'run past slots');
  requireWorkflow(project, workflow);
  const { errors, schedules } = (await workflowCache(project).get(workflow)) as Listing;
  refuseProblems(errors);
  if (schedules.length === 0)
    throw new CountersignError('usage', `${workflow} has no schedule.`, { hint: 'Add "schedule" to its file.' });

  const slots = schedules
    .flatMap((schedule) => slotsIn(schedule, range, clock.now()).map((slot) => ({ schedule, slot })))
    .sort((a, b) => a.slot - b.slot);
  if (slots.length === 0)
    throw new CountersignError('usage', `${workflow} has no past slot in that range.`, {
      hint: 'Give the earlier time first.',
    });
  if (slots.length > TRIGGER_LIMITS.backfillSlots) {
    const problem = `That range has more than ${count(TRIGGER_LIMITS.backfillSlots, 'slot')}.`;
    throw new CountersignError('usage', problem, { code: 'limit', hint: 'Run it in shorter ranges.' });
  }
  if (!dryRun && isPaused(await listPauses(store.db, workflow), workflow))
    throw refusal('paused', `${workflow} is paused, so the runs would not start.`, 'Unpause it first.');

  const queued: BackfillView[] = [];
  for (const { schedule, slot } of slots) {
    const { key, inputs, variant } = schedule;
    const overlap = schedule.overlap === 'allow' ? 'allow' : 'queue';
    const alongside = async (tx: Writer, run: string): Promise<void> => {
      const event = newEvent(runtime, by, { type: 'backfill.queued', schedule: key, slot, run, overlap, variant });
      await tx.append(workflowStream(workflow), [event]);
    };
    const cause = { kind: 'schedule', variant: variant || undefined, slot } as const;
    const run = dryRun ? null : await queueRun(runtime, { workflow, inputs, cause, by, alongside });
    queued.push({ slot: isoTime(slot), schedule: key, run });
  }
  return queued;
}
