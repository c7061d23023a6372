import type { FeatureWork, FeatureWorker } from '../../../runtime/feature/worker.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { followSchedules } from './follow-files.ts';
import { beat } from './heartbeat.ts';
import { fireSchedules } from './schedules.ts';

export function workOnSchedules(runtime: Runtime, worker: FeatureWorker): FeatureWork {
  const slots = fireSchedules(runtime, worker, worker.nudge);
  return { loops: [slots, beat(runtime, worker, slots.isHealthy)], onScan: followSchedules(runtime, worker) };
}
