import type { FeatureWork, FeatureWorker } from '../../../runtime/feature/worker.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { startHeartbeat } from '../schedule/heartbeat.ts';
import { startScheduleLoop } from '../schedule/loop.ts';
import { syncSchedulesOnScan } from '../schedule/sync-with-files.ts';
import { watchSources } from './watch-sources.ts';

/** Starts what a worker does for schedules and for the other triggers. */
export function startTriggers(runtime: Runtime, worker: FeatureWorker): FeatureWork {
  const schedules = startScheduleLoop(runtime, worker);
  const syncSchedules = syncSchedulesOnScan(runtime, worker);
  const sources = watchSources(runtime, worker);
  return {
    loops: [schedules, startHeartbeat(runtime, worker, schedules.isHealthy), ...sources.loops],
    async onScan(scan) {
      await syncSchedules(scan);
      await sources.onScan(scan);
    },
  };
}
