import type { Recorded } from '../../core/journal/events.ts';
import type { RunHistory } from '../../core/runs/run-history.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import type { Listing } from '../../host/project/workflows/workflow-cache.ts';
import { countByStatus } from '../../host/store/lists/counts.ts';
import type { Database, Tables } from '../../host/store/tables.ts';
import type { Runtime } from '../runtime.ts';

// A feature adds its fields to these four interfaces, with `declare module`, and fills them in through `Views`.
export interface AddedToRun {}
export interface AddedToFleet {}
export interface AddedToWorkflow {}
export interface AddedToRename {}

/** A feature's part of the JSON that the kernel's own commands print. */
export interface Views {
  run?(runtime: Runtime, run: RunSummary, events: Recorded[], history: RunHistory): Promise<Partial<AddedToRun>>;
  /** The ids of decisions that are not a run's own, and that stopped it all the same. */
  decisionsAbout?(history: RunHistory): string[];
  /** If the feature blocked a run, the cause in a few words. */
  blockedBy?(history: RunHistory): string | undefined;
  status?(runtime: Runtime, fleet: Fleet): Promise<StatusPart>;
  measures?(runtime: Runtime, workflows: (AddedToWorkflow & { name: string })[]): Promise<Measure[]>;
  rename?(runtime: Runtime, workflow: string): Promise<Partial<AddedToRename>>;
}

export interface Fleet {
  /** `recent` has the statuses of a workflow's latest runs, newest first. */
  workflows: { listing: Listing; recent: string[] }[];
  hasWorker: boolean;
}

export interface StatusPart {
  fleet?: Partial<AddedToFleet>;
  /** In the order of the fleet's workflows. */
  workflows?: Partial<AddedToWorkflow>[];
  warnings?: Warning[];
}

/** A feature adds the codes of its own warnings here. */
export interface WarningCodes {
  project_error: true;
  disk_low: true;
  unknown_runs: true;
}

export interface Warning {
  code: keyof WarningCodes;
  message: string;
}

export interface Measure {
  name: string;
  help: string;
  samples: [labels: Record<string, string>, value: number][];
}

/** One sample for each status, with how many rows of a table have it. */
export async function samplesByStatus(
  db: Database,
  table: keyof Tables,
  statuses: readonly string[],
): Promise<Measure['samples']> {
  const counts = await countByStatus(db, table);
  return statuses.map((status) => [{ status }, counts.get(status) ?? 0]);
}
