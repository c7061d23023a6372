import type { Feature } from '../../runtime/feature/feature.ts';
import { NOTIFY_SETTINGS } from './model/settings.ts';
import { startSending } from './sending/during-command.ts';
import { noticesFromEvents } from './sources/from-events.ts';
import { NOTICE_UPKEEP } from './store.ts';
import { notifyPaths } from './targets/command-files.ts';

/** Sends notices to people. Each goes into an outbox in the same transaction as its cause, so a crash loses none. */
export const notify: Feature = {
  settings: NOTIFY_SETTINGS,
  projections: (features) => [noticesFromEvents(features)],
  upkeep: NOTICE_UPKEEP,
  views: {
    status: async (runtime) => ({ warnings: await (await import('./operations/notices.ts')).noticeWarnings(runtime) }),
  },
  guardedFiles: notifyPaths,
  besideCommand: startSending,
  announcesDecisions: (settings) => settings.notify.length > 0,
  work: async (runtime, worker) => (await import('./sending/worker.ts')).workOnNotices(runtime, worker),
};

// Every run needs these, and index.ts would load the whole feature.
export { clearErrorNotice, notifyOfErrors } from './sources/definition-errors.ts';
