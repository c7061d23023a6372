import type { FeatureWork, FeatureWorker } from '../../../runtime/feature/worker.ts';
import { logError, POLL_MS, startLoop } from '../../../runtime/feature/worker-loop.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { BrokenFiles } from '../sources/broken-files.ts';
import { tellOfDisk } from '../sources/low-disk.ts';
import { hasNotices } from '../store.ts';
import { leaveNoticesToWorker } from './during-command.ts';
import { Courier } from './sender.ts';

const DISK_EVERY_MS = 5000;

export function workOnNotices(runtime: Runtime, { log, settings, drained, hurry }: FeatureWorker): FeatureWork {
  leaveNoticesToWorker(runtime);
  // The last valid settings, so that a bad edit to them can itself be told of.
  const lasting = { ...runtime, settings };
  const courier = new Courier(lasting, log);
  // Runs that end while the worker drains may be news, so these loops go on until then.
  const untilDrained = { log, signal: drained };
  const sending = startLoop('notices', untilDrained, async () => {
    if (await hasNotices(runtime.store.db)) await courier.start(hurry);
    return POLL_MS;
  });
  const disk = startLoop('disk', untilDrained, async () => {
    await tellOfDisk(lasting);
    return DISK_EVERY_MS;
  });
  const done = Promise.all([sending.done, disk.done])
    .then(() => courier.finish(hurry))
    .catch((error) => logError(log, 'notices.error', error));
  const broken = new BrokenFiles(runtime, log);
  return { followers: [{ nudge: sending.nudge, done }], onScan: (scan) => broken.onScan(scan) };
}
