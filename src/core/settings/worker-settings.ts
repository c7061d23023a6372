import * as z from 'zod/mini';
import { parseDuration } from '../time/duration.ts';
import { duration, optional, positiveInt } from '../yaml/fields.ts';
import type { YamlFile } from '../yaml/yaml-file.ts';
import { type Address, address, checkAddress } from './address.ts';

const DEFAULT_MAX_RUNS = 10;
const DEFAULT_DRAIN_MS = 60_000;

export const WORKER_KEYS = {
  scheduler: optional(
    z.strictObject({
      max_runs: optional(positiveInt, 'How many runs one worker carries on at once. The default is 10.'),
      drain: optional(duration, 'How long its runs get to finish when it is asked to stop. The default is 1m.'),
    }),
    'How "serve" and "worker" carry runs on: { max_runs, drain }.',
  ),
  heartbeat_url: optional(address, 'A URL that is pinged every minute while a scheduler lives, or { secret: NAME }.'),
};

export interface WorkerSettings {
  maxRuns: number;
  drainMs: number;
  heartbeat: Address | undefined;
}

export function compileWorker(
  file: YamlFile | undefined,
  { scheduler, heartbeat_url }: z.output<z.ZodMiniObject<typeof WORKER_KEYS>>,
): WorkerSettings {
  checkAddress(file, ['heartbeat_url'], heartbeat_url);
  return {
    heartbeat: heartbeat_url,
    maxRuns: scheduler?.max_runs ?? DEFAULT_MAX_RUNS,
    drainMs: parseDuration(scheduler?.drain ?? '') ?? DEFAULT_DRAIN_MS,
  };
}
