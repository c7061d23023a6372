import type { DriveOptions } from '../../../runtime/engine/active-run.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { RungAttempt, RungReport } from '../model/events.ts';
import type { Ladder } from '../model/ladder.ts';

/** What the functions that upgrade one workflow share: its files, the ladder, the options and who is waiting. */
export interface UpgradeContext extends Pick<DriveOptions, 'signal' | 'onEvent'> {
  runtime: Runtime;
  ladder: Ladder;
  /** The version of the ladder's files, taken just before they were read. */
  ladderVersion: string | null;
  workflow: string;
  /** The workflow's real folder or, in a dry run, a whole copy of it. */
  folder: string;
  /** Its real `$STATE_DIR` or, in a dry run, a copy. Null if a dry run has made none. */
  stateDir: string | null;
  /** The name of its YAML file in the folder. */
  manifest: string;
  /**
   * The run that waits for this upgrade. Null for the `upgrade` command, which counts no strike and never waives a
   * block.
   */
  trigger: { run: string; isScheduled: boolean } | null;
  withDrafts: boolean;
  /** Retry a rung even if it was declined, or a person answered to leave it. */
  forceRetry: boolean;
  isDryRun: boolean;
  /** Called once if the upgrade has to wait for the workflow's folder. */
  onWait(holder: string): void;
  /** Called with each rung's result. `attempt` is passed only if it is not in the journal, as in a dry run. */
  report(report: RungReport, attempt?: RungAttempt): void;
}

/** How an upgrade ended. `clear`: no rung is pending. `on_old`: it is blocked, but the workflow may run anyway. */
export type UpgradeEnd =
  | { kind: 'clear' | 'on_old' | 'blocked' | 'interrupted' }
  /** An agent's turn is parked, as at a usage limit. */
  | { kind: 'waiting'; until: number };

/** Thrown when an upgrade's signal aborts. The next upgrade of the workflow resumes the unfinished work. */
export class Interrupted extends Error {}

export function reportOf({ workflow, from, to, result, reason, id }: RungAttempt): RungReport {
  return { workflow, from, to, result, reason, attempt: id, decision: null };
}

/** A new attempt with no checks or changes yet. Its result is `applied` unless the caller overrides it. */
export function blankAttempt(
  { workflow, trigger }: Pick<UpgradeContext, 'workflow' | 'trigger'>,
  { from, to }: Pick<RungAttempt, 'from' | 'to'>,
  id: string,
): RungAttempt {
  const nothing = { reason: null, checks: [], files: [], diff: null, backup: null };
  return { id, workflow, from, to, result: 'applied', trigger: trigger?.run ?? null, ...nothing };
}
