import type { Settings } from '../../core/settings/settings.ts';
import type { Problem } from '../../core/yaml/problem.ts';
import type { Listing } from '../../host/project/workflows/workflow-cache.ts';
import type { WorkerContext, WorkerLoop } from './worker-loop.ts';

/** The worker, as a feature's loops see it. */
export interface FeatureWorker extends WorkerContext {
  /** The last settings that had no errors. */
  settings(): Settings;
  /** Says that a run has been queued, so that it need not wait to be found. */
  nudge(): void;
  /** Aborts after `signal`, once the worker's runs have ended or been interrupted. */
  drained: AbortSignal;
  /** Aborts if the person who stopped the worker will not wait. */
  hurry: AbortSignal | undefined;
}

/** What a feature does in `serve` and `worker`. */
export interface FeatureWork {
  loops?: WorkerLoop[];
  /** Loops that act on what runs record. They are nudged when one moves, and stop only on `drained`. */
  followers?: WorkerLoop[];
  /** Called each time that the worker has looked over the project's files. */
  onScan?(scan: Scan): Promise<void>;
}

export interface Scan {
  /** The errors in the settings and `.env`, under which a sound workflow may look broken too. */
  sharedErrors: Problem[];
  /** The errors in features' own folders. */
  folderErrors: Problem[];
  /** A listing is the very same object for as long as nothing has changed. */
  workflows: Listing[];
}
