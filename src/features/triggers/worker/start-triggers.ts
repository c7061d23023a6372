import type { FeatureWork, FeatureWorker } from '../../../runtime/feature/worker.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { TriggerKind } from '../model/trigger.ts';
import { startHeartbeat } from '../schedule/heartbeat.ts';
import { startScheduleLoop } from '../schedule/loop.ts';
import { syncSchedulesOnScan } from '../schedule/sync-with-files.ts';

type TriggerWork = Required<Pick<FeatureWork, 'loops' | 'onScan'>>;

const STARTERS: Record<TriggerKind, (runtime: Runtime, worker: FeatureWorker) => TriggerWork> = {
  schedule(runtime, worker) {
    const loop = startScheduleLoop(runtime, worker);
    return {
      loops: [loop, startHeartbeat(runtime, worker, loop.isHealthy)],
      onScan: syncSchedulesOnScan(runtime, worker),
    };
  },
};

/** Starts what a worker does for each kind of trigger. */
export function startTriggers(runtime: Runtime, worker: FeatureWorker): FeatureWork {
  const kinds = Object.values(STARTERS).map((start) => start(runtime, worker));
  return {
    loops: kinds.flatMap(({ loops }) => loops),
    async onScan(scan) {
      for (const { onScan } of kinds) await onScan(scan);
    },
  };
}
