import { TIMER } from '../../../core/access/actor.ts';
import { CountersignError, refusal } from '../../../core/errors.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import type { StoreReader, Writer } from '../../../host/store/store.ts';
import type { Creation } from '../../../runtime/runs/create-run.ts';
import { requestCancelIn } from '../../../runtime/runs/request-change.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import type { ScheduleState, SlotOutcome } from '../model/events.ts';
import { TRIGGER_LIMITS } from '../model/limits.ts';
import { GRACE_MS, planSlots } from '../model/plan.ts';
import type { Schedule } from '../model/schedule.ts';
import { Timetable } from '../model/timetable.ts';
import { findSchedule, listPauses, type RunInLine, runsInLine } from '../store.ts';

const OVERTAKEN = 'slot_overtaken';

export interface Firing {
  /** Queues a run as any other trigger does, and calls `alongside` in the transaction that records it. */
  start(workflow: string, schedule: Schedule, alongside: NonNullable<Creation['alongside']>): Promise<unknown>;
  onSettled(state: ScheduleState, outcome: SlotOutcome): void;
}

/**
 * Gives an outcome to each of a schedule's slots up to now. An outcome is recorded under the workflow's lock, with
 * its run, and only if its slot is still the next: so a second scheduler or a kill can neither double nor lose one.
 * `schedule` is undefined while the workflow's files have errors.
 */
export async function fire(
  runtime: Runtime,
  firing: Firing,
  state: ScheduleState & { next: number },
  { schedule, now }: { schedule: Schedule | undefined; now: number },
): Promise<void> {
  const { store } = runtime;
  const { workflow } = state;
  const timetable = new Timetable(state.cron, state.timezone);
  const record = async (tx: Writer, outcome: SlotOutcome): Promise<void> => {
    await tx.lock(workflowStream(workflow));
    if ((await findSchedule(tx.db, workflow, state.schedule))?.next !== outcome.first) throw overtaken();
    const next = timetable.after(outcome.last);
    await tx.append(workflowStream(workflow), [
      newEvent(runtime, TIMER, { type: 'schedule.settled', schedule: state.schedule, next, ...outcome }),
    ]);
  };
  const pass = async (outcome: SlotOutcome): Promise<void> => {
    await store.write((tx) => record(tx, outcome));
    firing.onSettled(state, outcome);
  };

  const startSlot = async (slot: number, given: Schedule): Promise<void> => {
    const span = { first: slot, last: slot, count: 1 };
    const { overlap, variant } = given;
    const reason = whySkipped(given, await runsInLine(store.db, workflow));
    if (reason) return pass({ ...span, outcome: 'skipped', reason });
    let started: SlotOutcome | undefined;
    try {
      await firing.start(workflow, given, async (tx, run) => {
        started = { ...span, outcome: 'started', run, overlap, variant };
        await record(tx, started);
        const active = await runsInLine(tx.db, workflow);
        if (whySkipped(given, active)) throw overtaken();
        for (const { id } of overlap === 'replace' ? rivals(given, active) : [])
          await requestCancelIn(runtime, tx, id, { status: 'cancelled', reason: `Replaced by ${run}.`, by: TIMER });
      });
    } catch (error) {
      // After a fault of the host's, the slot stays due.
      if (!(error instanceof CountersignError) || error.kind === 'host' || error.code === OVERTAKEN) throw error;
      const [problem] = error.problems.filter(({ severity }) => severity === 'error');
      const reason = problem ? `${problem.file} has errors.` : error.message;
      return pass({ ...span, outcome: 'failed', reason });
    }
    if (started) firing.onSettled(state, started);
  };

  const pauses = await listPauses(store.db, workflow);
  const { passed, starts } = planSlots({ ...state, timetable, now, pauses, catchUp: schedule?.catchUp ?? 'latest' });
  const isBacklog =
    schedule?.catchUp === 'all' &&
    (starts.length > 1 || now - state.next > GRACE_MS || (await isCatchingUp(store, schedule, state)));
  try {
    for (const outcome of passed) await pass(outcome);
    for (const slot of starts) {
      if (schedule) await startSlot(slot, isBacklog ? inTurn(schedule) : schedule);
      else await pass({ first: slot, last: slot, count: 1, outcome: 'failed', reason: 'Its files have errors.' });
    }
  } catch (error) {
    if (!(error instanceof CountersignError) || error.code !== OVERTAKEN) throw error;
  }
}

function overtaken(): CountersignError {
  return refusal(OVERTAKEN, 'Another process has moved the workflow on.');
}

/** Whether a scheduler has queued an earlier slot since the next fell due, and so has left a backlog half settled. */
async function isCatchingUp(
  { db }: StoreReader,
  { variant }: Schedule,
  { workflow, next }: ScheduleState & { next: number },
): Promise<boolean> {
  const active = await runsInLine(db, workflow);
  return active.some((run) => run.variant === variant && run.overlap === 'queue' && run.createdAt >= next);
}

/** Slots that are caught up on together take turns. If they skipped or replaced each other, only one would run. */
function inTurn(schedule: Schedule): Schedule {
  return schedule.overlap === 'allow' ? schedule : { ...schedule, overlap: 'queue' };
}

/** A run that another schedule started with other inputs is other work. It is waited for, and never replaced. */
function rivals({ variant }: Schedule, active: RunInLine[]): RunInLine[] {
  return active.filter((run) => run.variant === null || run.variant === variant);
}

function whySkipped(schedule: Schedule, active: RunInLine[]): string | undefined {
  const [rival] = schedule.overlap === 'skip' ? rivals(schedule, active) : [];
  if (rival) return `${rival.id} was still ${rival.status}.`;
  const queued = rivals(schedule, active).filter(({ status }) => status === 'queued').length;
  return queued >= TRIGGER_LIMITS.queuedSlots && schedule.overlap !== 'replace'
    ? `${queued} runs were queued.`
    : undefined;
}
