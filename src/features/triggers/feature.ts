import { workflowStream } from '../../core/journal/streams.ts';
import { isoTime } from '../../core/time/clock.ts';
import { UNIT_MS } from '../../core/time/duration.ts';
import type { Feature } from '../../runtime/feature/feature.ts';
import { WORKFLOW_PURPOSE } from '../../runtime/purposes/workflow-purpose.ts';
import { ENDED_RUNS, tryToFollowEndedRuns } from './after/ended-runs.ts';
import { renameAlert } from './model/events.ts';
import { eventAlert } from './model/on/event-record.ts';
import { TRIGGER_SETTINGS } from './model/settings.ts';
import { declaresTriggers, listTriggers, TRIGGER_KEYS } from './model/trigger.ts';
import { BACKFILL_PROJECTION } from './store/backfills.ts';
import { EVENT_PROJECTION, findEvents } from './store/events.ts';
import { isStreamPaused, SCHEDULE_PROJECTION } from './store/schedules.ts';
import { TRIGGER_UPKEEP } from './store/upkeep.ts';

/** Starts runs by the triggers in workflows' files, and records exactly one outcome for each slot and each event. */
export const triggers: Feature = {
  settings: TRIGGER_SETTINGS,
  workflowKeys: TRIGGER_KEYS,
  workflowRules: async (compiled, project) =>
    declaresTriggers(compiled) ? (await import('./trigger-rules.ts')).triggerRules(compiled, project) : [],
  listing: listTriggers,
  projections: () => [SCHEDULE_PROJECTION, BACKFILL_PROJECTION, EVENT_PROJECTION, ENDED_RUNS],
  upkeep: TRIGGER_UPKEEP,
  ids: { event: { table: 'trigger_events', prefix: 'e-', listing: 'events' } },
  sideRuns: [{ name: 'poll', purpose: async () => WORKFLOW_PURPOSE, keptForMs: UNIT_MS.d }],
  doDueWork: tryToFollowEndedRuns,
  views: {
    async run({ store }, { id }, _, { created }) {
      const [event] = created.untrusted ? await findEvents(store.db, { run: id, limit: 1 }) : [];
      return { slot: isoTime(created.slot), event: event?.id ?? null };
    },
    status: async (runtime, fleet) => (await import('./operations/fleet-status.ts')).triggerStatus(runtime, fleet),
    measures: async (_, workflows) => [(await import('./views/schedule-view.ts')).missedSlots(workflows)],
    rename: async ({ store }, workflow) => ({ paused: await isStreamPaused(store.db, workflowStream(workflow)) }),
  },
  queue: async (...scope) => (await import('./run-queue.ts')).readRunQueue(...scope),
  pause: async (runtime, workflow, by) =>
    (await import('./operations/pause.ts')).setPaused(runtime, workflow, true, by),
  tryEvent: async (...event) => (await import('./intake/try-event.ts')).tryEvent(...event),
  work: async (runtime, worker) => (await import('./worker/start-triggers.ts')).startTriggers(runtime, worker),
  alertFor: (event) => renameAlert(event) ?? eventAlert(event),
};

// Every run needs this, and index.ts would load the whole feature.
export { suspectedRename } from './operations/suspected-rename.ts';
