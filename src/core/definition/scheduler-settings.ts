import * as z from 'zod/mini';
import { parseDuration } from '../duration.ts';
import { duration, optional, positiveInt, required } from './fields.ts';
import { type Address, address } from './notify-settings.ts';

const DEFAULT_MAX_RUNS = 10;
const DEFAULT_DRAIN_MS = 60_000;

export const DEFAULT_KEEP_LAST = 1;

export const SCHEDULER_KEYS = {
  scheduler: optional(
    z.strictObject({
      max_runs: optional(positiveInt, 'How many runs one scheduler carries on at once. The default is 10.'),
      drain: optional(duration, 'How long its runs get to finish when it is asked to stop. The default is 1m.'),
    }),
    'How "serve" and "worker" carry runs on.',
  ),
  heartbeat_url: optional(address, 'A URL that is pinged every minute while a scheduler lives.'),
  retention: optional(
    z.union([
      duration,
      z.strictObject({
        age: required(duration, 'How long an ended run is kept.'),
        keep_last: optional(z.int().check(z.gte(0)), "How many of each workflow's latest runs are kept at any age."),
      }),
    ]),
    'How long ended runs are kept, such as 90d, or { age, keep_last }. Without it they are kept for good.',
  ),
};

export interface Retention {
  ageMs: number;
  keepLast: number;
}

export interface SchedulerSettings {
  maxRuns: number;
  drainMs: number;
  heartbeat: Address | undefined;
  retention: Retention | undefined;
}

export function compileScheduler(spec: z.output<z.ZodMiniObject<typeof SCHEDULER_KEYS>>): SchedulerSettings {
  const retention = typeof spec.retention === 'string' ? { age: spec.retention } : spec.retention;
  return {
    maxRuns: spec.scheduler?.max_runs ?? DEFAULT_MAX_RUNS,
    drainMs: parseDuration(spec.scheduler?.drain ?? '') ?? DEFAULT_DRAIN_MS,
    heartbeat: spec.heartbeat_url,
    retention: retention && {
      ageMs: parseDuration(retention.age) ?? Infinity,
      keepLast: retention.keep_last ?? DEFAULT_KEEP_LAST,
    },
  };
}
