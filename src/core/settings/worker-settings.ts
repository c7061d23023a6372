import * as z from 'zod/mini';
import { parseDuration } from '../time/duration.ts';
import { duration, optional, positiveInt } from '../yaml/fields.ts';

const DEFAULT_MAX_RUNS = 10;
const DEFAULT_DRAIN_MS = 60_000;

/** These settings are the worker's, which every project has. They do not belong to the feature that fires schedules. */
export const WORKER_KEYS = {
  scheduler: optional(
    z.strictObject({
      max_runs: optional(positiveInt, 'How many runs one worker executes at once. The default is 10.'),
      drain: optional(duration, 'How long its runs get to finish when it is asked to stop. The default is 1m.'),
    }),
    'How "serve" and "worker" execute runs: { max_runs, drain }.',
  ),
};

export interface WorkerSettings {
  maxRuns: number;
  drainMs: number;
}

export function compileWorker({ scheduler }: z.output<z.ZodMiniObject<typeof WORKER_KEYS>>): WorkerSettings {
  return {
    maxRuns: scheduler?.max_runs ?? DEFAULT_MAX_RUNS,
    drainMs: parseDuration(scheduler?.drain ?? '') ?? DEFAULT_DRAIN_MS,
  };
}
