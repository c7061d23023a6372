import { setImmediate as yieldTurn } from 'node:timers/promises';
import { TIMER } from '../../../core/access/actor.ts';
import type { Log } from '../../../core/log.ts';
import { count } from '../../../core/text/words.ts';
import { isoTime, MIN_JUMP_MS } from '../../../core/time/clock.ts';
import { workflowCache } from '../../../host/project/workflow-cache.ts';
import { settleFolders } from '../../../host/staging/folder-lock.ts';
import { logError, POLL_MS, startLoop, type WorkerContext } from '../../../runtime/feature/worker-loop.ts';
import { readPlan } from '../../../runtime/runs/plan-run.ts';
import { startRun } from '../../../runtime/runs/start-run.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { ScheduleState, SlotOutcome } from '../model/events.ts';
import { listSchedules, schedulesDueBy } from '../store.ts';
import { type Firing, fire } from './fire.ts';
import { realign } from './realign.ts';

/** Settles each slot at its time. */
export function fireSchedules(
  runtime: Runtime,
  worker: WorkerContext,
  onQueued: () => void,
): ReturnType<typeof startLoop> {
  const { project, store, clock } = runtime;
  const firing: Firing = {
    async start(workflow, { inputs, variant }, alongside) {
      const plan = await readPlan(project, { workflow, cwd: project.workflowsDir, inputs }, () =>
        settleFolders(runtime),
      );
      await startRun(runtime, plan, TIMER, {
        cause: { kind: 'schedule', variant: variant || undefined },
        queued: true,
        alongside,
      });
      onQueued();
    },
    onSettled: (state, outcome) => logOutcome(worker.log, state, outcome),
  };

  let lastLook = Infinity;
  return startLoop('schedule', worker, async () => {
    const now = clock.now();
    // At the start too, since the clock may have been corrected while no scheduler ran.
    if (now < lastLook - MIN_JUMP_MS) await realignAll(runtime, worker.log);
    lastLook = now;
    let soonest = now + POLL_MS;
    const errors: unknown[] = [];
    for (const { next, ...state } of await schedulesDueBy(store.db, soonest)) {
      if (next === null || worker.signal.aborted) break;
      if (next > now) {
        soonest = next;
        break;
      }
      try {
        const listing = await workflowCache(project).get(state.workflow);
        const schedule = listing?.schedules.find(({ key }) => key === state.schedule);
        // One that has left its file is about to be removed.
        if (schedule || listing?.errors.length) await fire(runtime, firing, { ...state, next }, { schedule, now });
      } catch (error) {
        errors.push(error);
      }
      await yieldTurn();
    }
    // Only now, so that one workflow's trouble holds up no other.
    if (errors.length > 0) throw errors[0];
    return soonest - clock.now();
  });
}

async function realignAll(runtime: Runtime, log: Log): Promise<void> {
  for (const state of await listSchedules(runtime.store.db)) {
    const { workflow, schedule } = state;
    // One schedule's trouble must hold up no other.
    const event = await realign(runtime, state).catch((error) => logError(log, 'schedule.error', error, { workflow }));
    if (event?.type !== 'schedule.rewound') continue;
    const next = isoTime(event.next);
    const text = `${workflow}: the clock has been set back, so "${schedule}" next fires at ${next}.`;
    log('warn', event.type, text, { workflow, schedule, next });
  }
}

function logOutcome(log: Log, { workflow, schedule }: ScheduleState, settled: SlotOutcome): void {
  const { outcome, first, last } = settled;
  const fields = { workflow, schedule, first: isoTime(first), last: isoTime(last), count: settled.count };
  const slots = first === last ? `the slot of ${fields.first}` : `${count(settled.count, 'slot')} up to ${fields.last}`;
  if (outcome === 'started')
    log('info', 'slot.started', `${workflow}: ${settled.run} is queued for ${slots}.`, { ...fields, run: settled.run });
  else {
    const verb = outcome === 'failed' ? 'could not start' : outcome;
    log(
      outcome === 'skipped' ? 'info' : 'warn',
      `slot.${outcome}`,
      `${workflow}: ${verb} ${slots}. ${settled.reason}`,
      fields,
    );
  }
}
