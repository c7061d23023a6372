import { workflowStream } from '../../core/journal/streams.ts';
import type { Feature } from '../../runtime/feature/feature.ts';
import { renameAlert } from './model/events.ts';
import { TRIGGER_SETTINGS } from './model/settings.ts';
import { declaresTriggers, TRIGGER_KEYS, triggersOf } from './model/trigger.ts';
import { readRunQueue } from './run-queue.ts';
import { isStreamPaused, SCHEDULE_PROJECTION, SCHEDULE_UPKEEP } from './store.ts';

/** Starts runs by the triggers in workflows' files, and records exactly one outcome for each time that one is due. */
export const triggers: Feature = {
  settings: TRIGGER_SETTINGS,
  workflowKeys: TRIGGER_KEYS,
  workflowRules: async (compiled) =>
    declaresTriggers(compiled) ? (await import('./model/trigger-rules.ts')).triggerRules(compiled) : [],
  listing: (compiled, hasErrors) => ({ triggers: compiled && !hasErrors ? triggersOf(compiled) : [] }),
  projections: () => [SCHEDULE_PROJECTION],
  upkeep: SCHEDULE_UPKEEP,
  views: {
    status: async (runtime, fleet) => (await import('./operations/fleet-status.ts')).triggerStatus(runtime, fleet),
    measures: async (_, workflows) => [(await import('./views.ts')).missedSlots(workflows)],
    rename: async ({ store }, workflow) => ({ paused: await isStreamPaused(store.db, workflowStream(workflow)) }),
  },
  queue: readRunQueue,
  work: async (runtime, worker) => (await import('./worker/start-triggers.ts')).startTriggers(runtime, worker),
  alertFor: renameAlert,
};

// Every run needs this, and index.ts would load the whole feature.
export { suspectedRename } from './operations/likely-renames.ts';
