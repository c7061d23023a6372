import type { App } from '../../../app/app.ts';
import type { Log } from '../../../core/log.ts';
import type { Settings } from '../../../core/settings/settings.ts';
import { logError, POLL_MS, startLoop, type WorkerLoop } from '../../../runtime/feature/worker-loop.ts';
import { tellOfDisk } from '../raising/low-disk.ts';
import { hasNotices } from '../store.ts';
import { Courier } from './courier.ts';
import { leaveNoticesToWorker } from './sending-notices.ts';

const DISK_EVERY_MS = 5000;

interface Options {
  log: Log;
  /** These outlive a bad edit, so that the edit itself can be told of. */
  settings(): Settings;
  /** Aborts once the runs have drained, since their ends may be news. What can be sent soon is then sent. */
  signal: AbortSignal;
  hurry: AbortSignal | undefined;
}

export function sendNotices(app: App, { log, settings, signal, hurry }: Options): WorkerLoop {
  leaveNoticesToWorker(app);
  const courier = new Courier({ ...app, settings }, log);
  const { nudge, done } = startLoop('notices', { log, signal }, async () => {
    if (await hasNotices(app.store.db)) await courier.start(hurry);
    return POLL_MS;
  });
  const disk = startLoop('disk', { log, signal }, async () => {
    await tellOfDisk({ ...app, settings });
    return DISK_EVERY_MS;
  });
  return {
    nudge,
    done: Promise.all([done, disk.done])
      .then(() => courier.finish(hurry))
      .catch((error) => logError(log, 'notices.error', error)),
  };
}
