import type { Recorded } from '../../core/journal/events.ts';
import type { Histories, Rename } from '../../core/journal/rename.ts';
import type { EvidenceRef } from '../../core/runs/run-events.ts';
import type { Project } from '../../host/project/project.ts';
import type { Database } from '../../host/store/tables.ts';
import type { Runtime } from '../runtime.ts';

/** What `rename`, `prune`, `backup` and `audit` need to know of a feature's events and tables. */
export interface Upkeep {
  /** Deletes the rows that a workflow's events have made. A rename then projects them again, under the new name. */
  clearRows?(db: Database, workflow: string): Promise<void>;
  /** Moves the rows that no event makes. */
  moveRows?(db: Database, rename: Rename): Promise<void>;
  /** Leaves out those of its own events that should not go along, or that would clash once both names share a stream. */
  mergeHistories?(histories: Histories): Histories;
  /** Its unfinished business. A run whose id is anywhere in one of these records is not pruned. */
  openRecords?(db: Database): Promise<{ record: string }[]>;
  /** Its keys, which are files in the store's folder. It makes any that it has not needed yet, so that a backup has them. */
  keyFiles?(project: Project): Promise<string[]>;
  /** Its events in the project's stream that take away someone's access. A restore repeats those made after the backup. */
  revocations?: Recorded['type'][];
  /** Names its credentials that work now. A restore lists them if it cannot know what was revoked after the backup. */
  credentials?(runtime: Runtime): Promise<string[]>;
  /** Deletes what it keeps outside the journal from before a time, when runs of that age are pruned. */
  prune?(db: Database, before: number): Promise<void>;
  /** The files of evidence that one of its events names. */
  evidenceIn?(event: Recorded): EvidenceRef | null | undefined;
}
