import type { CheckResult } from '../../core/runs/evidence.ts';
import type { FileChange } from '../../core/staging/promotion.ts';
import { isoTime } from '../../core/time/clock.ts';
import type { Views } from '../../runtime/feature/views.ts';
import type { DiffView } from '../../runtime/purposes/diff-view.ts';
import type { RungAttempt, RungReport, RungResult } from './model/events.ts';
import type { Rung } from './model/rung.ts';
import type { JudgedAttempt } from './store.ts';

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

export interface AttemptHeadline {
  id: string;
  /** The run with its steps' logs and turns. Null if no step ran. */
  run: string | null;
  workflow: string;
  from: string;
  to: string;
  result: RungResult;
  reason: string | null;
  checks: CheckResult[];
  files: Pick<FileChange, 'path' | 'change'>[];
  /** The folder with the files that it replaced, relative to the project. */
  backup: string | null;
  /** The run that was waiting for it. Null for `upgrade`. */
  trigger: string | null;
  finished_at: string;
}

type Details = Pick<AttemptHeadline, 'checks' | 'files' | 'backup'>;

export type UpgradeAttemptView = AttemptHeadline & DiffView;

/** A workflow's row in the output of `upgrades`. */
export interface UpgradeStatusView {
  workflow: string;
  /** The contract that its file declares. */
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
export interface UpgradeResultView {
  workflow: string;
  /** The contract after the upgrade or, with `dry_run`, what it would be. */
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

const BLOCKED_BY: Partial<Record<RungResult, string>> = {
  declined: 'upgrade declined',
  failed: 'upgrade failed',
  deferred: 'upgrade deferred',
  no_path: 'no upgrade path',
};

export const UPGRADE_VIEWS: Views = {
  blockedBy: ({ preflight }) => preflight?.upgrades?.map(({ result }) => BLOCKED_BY[result]).findLast(Boolean),
  run: async (_runtime, _run, _events, { preflight }) => ({
    upgrades: preflight?.upgrades ?? [],
    on_old_contract: preflight?.isOnOldContract ?? false,
  }),
  // All the runs that one block stops share a single decision.
  decisionsAbout: ({ preflight }) => preflight?.upgrades?.flatMap(({ decision }) => decision ?? []) ?? [],
};

declare module '../../runtime/feature/views.ts' {
  interface AddedToRun {
    /** The results of the rungs that were tried before the run began, including those of its child workflows. */
    upgrades: UpgradeView[];
    /** It ran although an upgrade is stuck. */
    on_old_contract: boolean;
  }
}
