import { workflowStream } from '../../core/journal/streams.ts';
import type { Feature } from '../../runtime/feature/feature.ts';
import { renameAlert } from './model/events.ts';
import { SCHEDULE_KEYS, schedulesOf, writtenSchedules } from './model/schedule.ts';
import { TRIGGER_SETTINGS } from './model/settings.ts';
import { readOverlaps } from './overlap.ts';
import { findPause, SCHEDULE_UPKEEP, SCHEDULES } from './store.ts';

/** Starts runs on a schedule, and gives every slot exactly one recorded outcome. */
export const triggers: Feature = {
  settings: TRIGGER_SETTINGS,
  workflowKeys: SCHEDULE_KEYS,
  async workflowRules(compiled) {
    if (writtenSchedules(compiled).length === 0) return [];
    return [...(await import('./model/schedule-rules.ts')).scheduleRules(compiled)];
  },
  listing: (compiled, hasErrors) => ({ schedules: compiled && !hasErrors ? schedulesOf(compiled) : [] }),
  projections: () => [SCHEDULES],
  upkeep: SCHEDULE_UPKEEP,
  views: {
    status: async (runtime, fleet) => (await import('./views.ts')).scheduleStatus(runtime, fleet),
    measures: async (_, workflows) => [(await import('./views.ts')).missedSlots(workflows)],
    rename: async ({ store }, workflow) => ({
      paused: (await findPause(store.db, workflowStream(workflow)))?.endedAt === null,
    }),
  },
  queue: readOverlaps,
  work: async (runtime, worker) => (await import('./worker/work.ts')).workOnSchedules(runtime, worker),
  alertFor: renameAlert,
};

// Every run needs this, and index.ts would load the whole feature.
export { renameInDoubt } from './operations/likely-renames.ts';
