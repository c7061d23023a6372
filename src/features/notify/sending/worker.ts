import type { FeatureWork, FeatureWorker } from '../../../runtime/feature/worker.ts';
import { logError, POLL_MS, startLoop } from '../../../runtime/feature/worker-loop.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { announceOverdue } from '../sources/batches.ts';
import { BrokenFiles } from '../sources/broken-files.ts';
import { checkDiskSpace } from '../sources/low-disk.ts';
import { hasNotices } from '../store.ts';
import { leaveNoticesToWorker } from './during-command.ts';
import { NoticeSender } from './sender.ts';

const DISK_EVERY_MS = 5000;

export function workOnNotices(runtime: Runtime, { log, settings, drained, hurry }: FeatureWorker): FeatureWork {
  leaveNoticesToWorker(runtime);
  // Use the last valid settings, so that a notice about a bad edit to the settings can still be sent.
  const withLastValidSettings = { ...runtime, settings };
  const sender = new NoticeSender(withLastValidSettings, log);
  // Runs that end while the worker drains may cause notices, so these loops continue until it has drained.
  const untilDrained = { log, signal: drained };
  const sending = startLoop('notices', untilDrained, async () => {
    await announceOverdue(runtime);
    if (await hasNotices(runtime.store.db)) await sender.start(hurry);
    return POLL_MS;
  });
  const disk = startLoop('disk', untilDrained, async () => {
    await checkDiskSpace(withLastValidSettings);
    return DISK_EVERY_MS;
  });
  const done = Promise.all([sending.done, disk.done])
    .then(() => sender.finish(hurry))
    .catch((error) => logError(log, 'notices.error', error));
  const broken = new BrokenFiles(runtime, log);
  return { followers: [{ nudge: sending.nudge, done }], onScan: (scan) => broken.onScan(scan) };
}
