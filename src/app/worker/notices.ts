import type { Settings } from '../../core/definition/settings.ts';
import type { Log } from '../../core/log.ts';
import { Courier } from '../../features/notify/courier.ts';
import { hasNotices } from '../../host/store/outbox.ts';
import type { App } from '../app.ts';
import { leaveNoticesToWorker } from '../notices/sending-notices.ts';
import { type Duty, logError, POLL_MS, startDuty } from './duty.ts';

interface Options {
  log: Log;
  /** These outlive a bad edit, so that the edit itself can be told of. */
  settings(): Settings;
  /** Aborts once the runs have drained, since their ends may be news. What can be sent soon is then sent. */
  signal: AbortSignal;
  hurry: AbortSignal | undefined;
}

export function sendNotices(app: App, { log, settings, signal, hurry }: Options): Duty {
  leaveNoticesToWorker(app);
  const courier = new Courier({ ...app, settings }, log);
  const { nudge, done } = startDuty('notices', { log, signal }, async () => {
    if (await hasNotices(app.store.db)) await courier.start(hurry);
    return POLL_MS;
  });
  return {
    nudge,
    done: done.then(() => courier.finish(hurry)).catch((error) => logError(log, 'notices.error', error)),
  };
}
