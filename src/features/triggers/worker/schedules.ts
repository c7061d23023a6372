import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { App } from '../../../app/app.ts';
import { TIMER } from '../../../core/access/actor.ts';
import type { Log } from '../../../core/log.ts';
import { count } from '../../../core/text/words.ts';
import { isoTime, MIN_JUMP_MS } from '../../../core/time/clock.ts';
import { catalogueOf } from '../../../host/project/catalogue.ts';
import { logError, POLL_MS, startLoop, type WorkerContext } from '../../../runtime/feature/worker-loop.ts';
import { planRun, startRun } from '../../../runtime/runs/start-run.ts';
import type { ScheduleState, SlotOutcome } from '../model/events.ts';
import { listSchedules, schedulesDueBy } from '../store.ts';
import { type Firing, fire } from './fire.ts';
import { realign } from './realign.ts';

/** Settles each slot at its time. */
export function fireSchedules(app: App, worker: WorkerContext, onQueued: () => void): ReturnType<typeof startLoop> {
  const { project, store, clock } = app;
  const firing: Firing = {
    async start(workflow, inputs, alongside) {
      const plan = await planRun(project, { workflow, cwd: project.workflowsDir, inputs });
      await startRun(app, plan, TIMER, { trigger: 'schedule', queued: true, alongside });
      onQueued();
    },
    onSettled: (state, outcome) => logOutcome(worker.log, state, outcome),
  };

  let lastLook = Infinity;
  return startLoop('schedule', worker, async () => {
    const now = clock.now();
    // At the start too, since the clock may have been corrected while no scheduler ran.
    if (now < lastLook - MIN_JUMP_MS) await realignAll(app, worker.log);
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
        const listing = await catalogueOf(project).get(state.workflow);
        const schedule = listing?.schedules.find(({ key }) => key === state.schedule);
        // One that has left its file is about to be removed.
        if (schedule || listing?.errors.length) await fire(app, firing, { ...state, next }, { schedule, now });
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

async function realignAll(app: App, log: Log): Promise<void> {
  for (const state of await listSchedules(app.store.db)) {
    const { workflow, schedule } = state;
    // One schedule's trouble must hold up no other.
    const event = await realign(app, state).catch((error) => logError(log, 'schedule.error', error, { workflow }));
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
