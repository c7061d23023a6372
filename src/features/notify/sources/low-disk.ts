import { ENGINE } from '../../../core/access/actor.ts';
import { PROJECT_STREAM } from '../../../core/journal/streams.ts';
import { diskSpace } from '../../../host/disk/disk.ts';
import { describeSpace, diskLevel, isLow } from '../../../host/disk/disk-space.ts';
import type { StoreReader } from '../../../host/store/store.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { newEvent } from '../../../runtime/runtime.ts';
import { DISK_TOPIC } from '../model/disk-notice.ts';
import { topicState } from '../store.ts';

/** Queues a notice when the project's disk runs low, when it is nearly full, and when it has room again. */
export async function checkDiskSpace(runtime: Runtime): Promise<void> {
  const { project, store } = runtime;
  if (runtime.settings().notify.length === 0) return;
  const measured = diskSpace(project.runsDir);
  const level = diskLevel(measured);
  const hasChanged = async ({ db }: StoreReader): Promise<boolean> => {
    const reported = await topicState(db, DISK_TOPIC);
    return isLow(level) ? reported !== level && reported !== 'critical' : level === 'ok' && reported !== undefined;
  };
  if (!(await hasChanged(store))) return;
  const space = describeSpace(measured);
  const event = isLow(level)
    ? ({ type: 'disk.low', level, space } as const)
    : ({ type: 'disk.recovered', space } as const);
  await store.write(async (tx) => {
    await tx.lock(PROJECT_STREAM);
    if (await hasChanged(tx)) await tx.append(PROJECT_STREAM, [newEvent(runtime, ENGINE, event)]);
  });
}
