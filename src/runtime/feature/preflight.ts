import type { Recorded } from '../../core/journal/events.ts';
import type { Preflighted } from '../../core/runs/preflight-events.ts';
import type { SavedDefinition, Snapshot } from '../../host/project/workflows/snapshot.ts';
import type { DriveOptions } from '../engine/active-run.ts';
import type { Runtime } from '../runtime.ts';

/** Changes that a feature makes to a run's workflows before the run begins. */
export interface Preflight {
  /** Every trigger pays for this, so it reads no YAML, and the store only if it must. */
  isNeeded(runtime: Runtime, events: Recorded[], snapshot: Snapshot): Promise<boolean>;
  /** Called for every feature, once any of them has said that a preflight is needed. */
  begin(runtime: Runtime, events: Recorded[], options: DriveOptions): Promise<Preparation>;
}

/** One feature's part in one run's preflight. */
export interface Preparation {
  /** Called for each of the project's workflows that the run would use. `hasChanged` has its files read again. */
  prepare(definition: SavedDefinition): Promise<{ hasChanged: boolean; stop?: PreflightStop | undefined }>;
  /** Its fields of `run.preflighted`, if it has anything to report. */
  report?(): Partial<Preflighted> | undefined;
  /** The contract that a workflow is really on, if that is not the one in its file. */
  contractOf?(workflow: string): Promise<string | null | undefined>;
}

/** Why a run does not begin now. */
export type PreflightStop =
  { kind: 'interrupted'; reason: string } | { kind: 'waiting'; until: number } | { kind: 'blocked'; error: string };
