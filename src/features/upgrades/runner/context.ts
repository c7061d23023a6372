import type { DriveOptions } from '../../../runtime/engine/active-run.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { RungAttempt, RungReport } from '../model/events.ts';
import type { Ladder } from '../model/ladder.ts';

/** One workflow on its way up the ladder, and who is waiting for it. */
export interface Climber extends Pick<DriveOptions, 'signal' | 'onEvent'> {
  runtime: Runtime;
  ladder: Ladder;
  /** How the ladder's files stood just before they were read. */
  ladderMark: string | null;
  workflow: string;
  /** The workflow's real folder or, in a dry run, a whole copy of it. */
  folder: string;
  /** Its real `$STATE_DIR` or, in a dry run, a copy. Null if a dry run has made none. */
  stateDir: string | null;
  /** The name of its YAML file in the folder. */
  manifest: string;
  /** The run that waits. Null for `upgrade`, which earns no strike and is never let past a rung. */
  trigger: { run: string; isScheduled: boolean } | null;
  withDrafts: boolean;
  /** Try a rung again although it was declined, or an answer says to leave it. */
  again: boolean;
  isDryRun: boolean;
  /** Told once if the folder is in use. */
  onWait(holder: string): void;
  /** `attempt` is given if the journal does not have it. */
  report(report: RungReport, attempt?: RungAttempt): void;
}

/** Why a climb ended. */
export type ClimbEnd =
  | { kind: 'clear' | 'on_old' | 'blocked' | 'interrupted' }
  /** An agent's turn is parked, as at a usage limit. */
  | { kind: 'waiting'; until: number };

/** Unwinds a climb whose signal has aborted. What it had begun is taken up by the next one. */
export class Interrupted extends Error {}

export function reportOf({ workflow, from, to, result, reason, id }: RungAttempt): RungReport {
  return { workflow, from, to, result, reason, attempt: id, decision: null };
}

/** An attempt of which nothing is known yet, but what it is to become. */
export function blankAttempt(
  { workflow, trigger }: Pick<Climber, 'workflow' | 'trigger'>,
  { from, to }: Pick<RungAttempt, 'from' | 'to'>,
  id: string,
): RungAttempt {
  const nothing = { reason: null, checks: [], files: [], diff: null, backup: null };
  return { id, workflow, from, to, result: 'applied', trigger: trigger?.run ?? null, ...nothing };
}
