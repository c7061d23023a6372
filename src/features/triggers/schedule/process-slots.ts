import { TIMER } from '../../../core/access/actor.ts';
import { CountersignError, refusal } from '../../../core/errors.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import type { Log } from '../../../core/log.ts';
import { count } from '../../../core/text/words.ts';
import { isoTime } from '../../../core/time/clock.ts';
import type { StoreReader, Writer } from '../../../host/store/store.ts';
import type { FeatureWorker } from '../../../runtime/feature/worker.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import type { ScheduleState, SlotOutcome } from '../model/events.ts';
import { competingRuns, whySkipped } from '../model/overlap.ts';
import type { Schedule } from '../model/schedule.ts';
import { GRACE_MS, planSlots } from '../model/slot-plan.ts';
import { Timetable } from '../model/timetable.ts';
import { lastingFailure, queueRun, replaceRuns } from '../queue-run.ts';
import { activeRunsWithTriggers } from '../store/active-runs.ts';
import { findSchedule, listPauses } from '../store/schedules.ts';
import { passStartedSlots } from './correct-next-slot.ts';

const SLOT_TAKEN = 'slot_overtaken';

/**
 * Gives an outcome to each of a schedule's slots up to now. An outcome is recorded under the workflow's lock, together
 * with its run, and only if its slot is still the schedule's next. So neither a second scheduler nor a kill can repeat
 * or lose a slot. `schedule` is undefined while the workflow's files have errors.
 */
export async function processDueSlots(
  runtime: Runtime,
  worker: FeatureWorker,
  state: ScheduleState & { next: number },
  { schedule, now }: { schedule: Schedule | undefined; now: number },
): Promise<void> {
  if (await passStartedSlots(runtime, state, now)) return;
  const { store } = runtime;
  const { workflow } = state;
  const timetable = new Timetable(state.cron, state.timezone);
  const record = async (tx: Writer, outcome: SlotOutcome): Promise<void> => {
    await tx.lock(workflowStream(workflow));
    if ((await findSchedule(tx.db, workflow, state.schedule))?.next !== outcome.first) throw slotTaken();
    const next = timetable.after(outcome.last);
    await tx.append(workflowStream(workflow), [
      newEvent(runtime, TIMER, { type: 'schedule.settled', schedule: state.schedule, next, ...outcome }),
    ]);
  };
  const recordWithoutRun = async (outcome: SlotOutcome): Promise<void> => {
    await store.write((tx) => record(tx, outcome));
    logOutcome(worker.log, state, outcome);
  };

  const startSlot = async (slot: number, trigger: Schedule): Promise<void> => {
    const span = { first: slot, last: slot, count: 1 };
    const { overlap, variant } = trigger;
    const reason = whySkipped(trigger, await activeRunsWithTriggers(store.db, workflow));
    if (reason) return recordWithoutRun({ ...span, outcome: 'skipped', reason });
    let started: SlotOutcome | undefined;
    const alongside = async (tx: Writer, run: string): Promise<void> => {
      started = { ...span, outcome: 'started', run, overlap, variant };
      await record(tx, started);
      const active = await activeRunsWithTriggers(tx.db, workflow);
      if (whySkipped(trigger, active)) throw slotTaken();
      if (overlap === 'replace') await replaceRuns(runtime, tx, competingRuns(trigger, active), run);
    };
    try {
      const cause = { kind: 'schedule', variant: variant || undefined, slot } as const;
      await queueRun(runtime, { workflow, inputs: trigger.inputs, cause, by: TIMER, alongside });
      worker.nudge();
    } catch (error) {
      if (error instanceof CountersignError && error.code === SLOT_TAKEN) throw error;
      return recordWithoutRun({ ...span, outcome: 'failed', reason: lastingFailure(error) });
    }
    if (started) logOutcome(worker.log, state, started);
  };

  const pauses = await listPauses(store.db, workflow);
  const { passed, starts } = planSlots({ ...state, timetable, now, pauses, catchUp: schedule?.catchUp ?? 'latest' });
  const isBacklog =
    schedule?.catchUp === 'all' &&
    (starts.length > 1 || now - state.next > GRACE_MS || (await isCatchingUp(store, schedule, state)));
  try {
    for (const outcome of passed) await recordWithoutRun(outcome);
    for (const slot of starts) {
      if (schedule) await startSlot(slot, isBacklog ? withQueueing(schedule) : schedule);
      else
        await recordWithoutRun({
          first: slot,
          last: slot,
          count: 1,
          outcome: 'failed',
          reason: 'Its files have errors.',
        });
    }
  } catch (error) {
    if (!(error instanceof CountersignError) || error.code !== SLOT_TAKEN) throw error;
  }
}

function slotTaken(): CountersignError {
  return refusal(SLOT_TAKEN, 'Another process has moved the workflow on.');
}

/**
 * Whether a scheduler stopped halfway through a backlog. It did if it queued a run for an earlier slot after the next
 * slot fell due.
 */
async function isCatchingUp(
  { db }: StoreReader,
  { variant }: Schedule,
  { workflow, next }: ScheduleState & { next: number },
): Promise<boolean> {
  const active = await activeRunsWithTriggers(db, workflow);
  return active.some((run) => run.variant === variant && run.overlap === 'queue' && run.createdAt >= next);
}

/** The runs of a backlog queue behind each other. If they skipped or replaced each other, only one would run. */
function withQueueing(schedule: Schedule): Schedule {
  return schedule.overlap === 'allow' ? schedule : { ...schedule, overlap: 'queue' };
}

function logOutcome(log: Log, { workflow, schedule }: ScheduleState, result: SlotOutcome): void {
  const { outcome, first, last } = result;
  const fields = { workflow, schedule, first: isoTime(first), last: isoTime(last), count: result.count };
  const slots = first === last ? `the slot of ${fields.first}` : `${count(result.count, 'slot')} up to ${fields.last}`;
  if (outcome === 'started')
    log('info', 'slot.started', `${workflow}: ${result.run} is queued for ${slots}.`, { ...fields, run: result.run });
  else {
    const verb = outcome === 'failed' ? 'could not start' : outcome;
    log(
      outcome === 'skipped' ? 'info' : 'warn',
      `slot.${outcome}`,
      `${workflow}: ${verb} ${slots}. ${result.reason}`,
      fields,
    );
  }
}
