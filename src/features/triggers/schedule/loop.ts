import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Log } from '../../../core/log.ts';
import { isoTime, MIN_JUMP_MS } from '../../../core/time/clock.ts';
import { workflowCache } from '../../../host/project/workflows/workflow-cache.ts';
import type { FeatureWorker } from '../../../runtime/feature/worker.ts';
import { logError, POLL_MS, startLoop } from '../../../runtime/feature/worker-loop.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { listSchedules, schedulesDueBy } from '../store/schedules.ts';
import { correctNextSlot } from './correct-next-slot.ts';
import { processDueSlots } from './process-slots.ts';

/** Starts the loop that gives each slot an outcome when its time comes. */
export function startScheduleLoop(runtime: Runtime, worker: FeatureWorker): ReturnType<typeof startLoop> {
  const { project, store, clock } = runtime;
  let lastRound = Infinity;
  return startLoop('schedule', worker, async () => {
    const now = clock.now();
    // The first round does this too, since the clock may have been set back while no scheduler ran.
    if (now < lastRound - MIN_JUMP_MS) await correctAllNextSlots(runtime, worker.log);
    lastRound = now;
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
        // A schedule that is no longer in its file does not fire: the next scan removes it.
        if (schedule || listing?.errors.length)
          await processDueSlots(runtime, worker, { ...state, next }, { schedule, now });
      } catch (error) {
        errors.push(error);
      }
      await yieldToEventLoop();
    }
    // An error is thrown only after the loop, so that one workflow's error delays no other workflow.
    if (errors.length > 0) throw errors[0];
    return soonest - clock.now();
  });
}

async function correctAllNextSlots(runtime: Runtime, log: Log): Promise<void> {
  for (const state of await listSchedules(runtime.store.db)) {
    const { workflow, schedule } = state;
    // One schedule's error must not keep the others from being corrected.
    const event = await correctNextSlot(runtime, state).catch((error) =>
      logError(log, 'schedule.error', error, { workflow }),
    );
    if (event?.type !== 'schedule.rewound') continue;
    const next = isoTime(event.next);
    const text = `${workflow}: the clock has been set back, so "${schedule}" next fires at ${next}.`;
    log('warn', event.type, text, { workflow, schedule, next });
  }
}
