import type { App } from '../../app/app.ts';
import type { ShownCopy } from '../../core/decisions/decision.ts';
import type { CheckResult } from '../../core/runs/evidence.ts';
import type { FileChange } from '../../core/staging/promotion.ts';
import { isoTime } from '../../core/time/clock.ts';
import { readRange, statOf } from '../../host/files/files.ts';
import type { RungAttempt, RungReport, RungResult } from './model/events.ts';
import type { Rung } from './model/rung.ts';
import type { JudgedAttempt } from './store.ts';

/** How much of a diff one view carries. Past that it says so, and where the whole is. */
const DIFF_BYTES = 1024 * 1024;

/** One rung's result, as a run and `upgrade` print it. Fields may be added, and never removed. */
export type UpgradeView = RungReport;

export interface RungView {
  from: string;
  to: string;
  description: string | null;
  file: string;
  required: boolean;
  draft: boolean;
}

export interface DiffView {
  /** A unified diff, with secrets masked. Empty if nothing changed. */
  diff: string;
  diff_truncated: boolean;
  /** A secret in it is shown as `***`. The files have the real value. */
  diff_masked: boolean;
  diff_path: string | null;
}

export interface AttemptHeadline {
  id: string;
  /** The run that holds its steps' logs and turns. Null if no step ran. */
  run: string | null;
  workflow: string;
  from: string;
  to: string;
  result: RungResult;
  reason: string | null;
  checks: CheckResult[];
  files: Pick<FileChange, 'path' | 'change'>[];
  /** Where the files that it replaced are kept, from the project. */
  backup: string | null;
  /** The run that was waiting for it. Null for `upgrade`. */
  trigger: string | null;
  finished_at: string;
}

type Details = Pick<AttemptHeadline, 'checks' | 'files' | 'backup'>;

export type UpgradeAttemptView = AttemptHeadline & DiffView;

/** One row of the fleet. */
export interface StandingView {
  workflow: string;
  /** As its file has it. */
  contract: string | null;
  /** The top of the ladder. */
  current: string | null;
  /**
   * `draft`: it owes only drafts. `unverified`: its contract has not been checked yet. `on_old`: it is stuck, and runs
   * all the same. `off_ladder`: it has no contract, or the project no ladder.
   */
  status:
    | 'current'
    | 'owes'
    | 'draft'
    | 'unverified'
    | 'upgrading'
    | 'blocked'
    | 'on_old'
    | 'off_ladder'
    | 'unreadable';
  owed: RungView[];
  stuck: StuckView | null;
  /** The words to type after `countersign`. */
  next: string[] | null;
  /** Newest first. Given only when one workflow is asked for. */
  attempts: AttemptHeadline[];
}

export interface StuckView extends Pick<UpgradeView, 'from' | 'to' | 'result' | 'attempt' | 'decision'> {
  reason: string;
  /** The option that was chosen. Null while the decision is open. */
  answer: string | null;
  strikes: number;
  /** From this many strikes it runs on its old contract. Null if it never will by itself. */
  strike_limit: number | null;
}

/** What `upgrade` did to one workflow. */
export interface ClimbView {
  workflow: string;
  /** Afterwards; with `dry_run`, what it would be. */
  contract: string | null;
  /** `waiting`: an agent's turn is parked. `error`: its file cannot be read. */
  status: 'current' | 'upgraded' | 'off_ladder' | 'blocked' | 'waiting' | 'interrupted' | 'error';
  error: string | null;
  dry_run: boolean;
  upgrades: (UpgradeView & DiffView & Details)[];
  /** The rungs that it still owes, such as drafts. */
  owed: RungView[];
}

export function rungView({ from, to, description = '', file, required, draft }: Rung): RungView {
  return { from, to, description: description || null, file, required, draft };
}

export function attemptHeadline(attempt: JudgedAttempt): AttemptHeadline {
  const { id, workflow, from, to, result, reason, trigger, at } = attempt;
  return {
    id,
    run: id.startsWith('r-') ? id : null,
    workflow,
    from,
    to,
    result,
    reason,
    ...detailsOf(attempt),
    trigger,
    finished_at: isoTime(at),
  };
}

export function detailsOf(attempt: RungAttempt | undefined): Details {
  const { workflow, checks = [], files = [], backup = null } = attempt ?? {};
  return {
    checks,
    files: files.map(({ path, change }) => ({ path, change })),
    backup: backup && `workflows/${workflow}/${backup}`,
  };
}

export function diffView({ evidence }: App, diff: ShownCopy | null): DiffView {
  const path = diff && evidence.path(diff.path);
  const size = (path && statOf(path)?.size) || 0;
  if (!path || size === 0) return { diff: '', diff_truncated: false, diff_masked: false, diff_path: null };
  return {
    diff: readRange(path, 0, DIFF_BYTES).toString(),
    diff_truncated: size > DIFF_BYTES,
    diff_masked: diff?.masked === true,
    diff_path: path,
  };
}
