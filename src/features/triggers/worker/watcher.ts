import type { WorkerContext } from '../../../runtime/feature/worker-loop.ts';
import type { Arrival } from '../intake/record-event.ts';

/** Looks for the events of one source that does not announce them. */
export interface Watcher {
  /** Every watcher is asked twice a second, so this only compares numbers. `uptime` is `performance.now()`. */
  isDue(time: { now: number; uptime: number }): boolean;
  check(): Promise<void>;
  /** False while it may still find events that have already happened. Until then its source cannot be called silent. */
  isCaughtUp: boolean;
  close(): void;
}

export interface WatcherContext extends WorkerContext {
  receive(arrival: Arrival): Promise<void>;
  /** How many `files` triggers the project has. */
  folderCount(): number;
}
