import type { Event } from '../../../core/journal/events.ts';
import type { CheckResult } from '../../../core/runs/evidence.ts';
import type { EvidenceRef } from '../../../core/runs/run-events.ts';
import type { FileChange } from '../../../core/staging/promotion.ts';

/** `deferred` means that the rung was not at fault and is tried again, as after a full disk or an edit conflict. */
export type RungResult = 'applied' | 'verified' | 'declined' | 'failed' | 'no_path' | 'deferred';

/** The result of one rung, as it is reported to a run or to the `upgrade` command. */
export interface RungReport {
  workflow: string;
  from: string;
  /** Null if `contract:` was removed. */
  to: string | null;
  result: RungResult;
  reason: string | null;
  attempt: string | null;
  decision: string | null;
}

/** One attempt to apply a rung, or one check of whether its work had already been done. */
export interface RungAttempt {
  /** If the rung's steps ran, the id of their run. */
  id: string;
  workflow: string;
  from: string;
  to: string;
  result: Exclude<RungResult, 'no_path'>;
  reason: string | null;
  checks: CheckResult[];
  files: FileChange[];
  diff: EvidenceRef | null;
  /** The folder with the files that were replaced, relative to the workflow's folder. */
  backup: string | null;
  /** The run that was waiting for it. */
  trigger: string | null;
}

/** Why a workflow cannot be upgraded any further. */
export interface Obstacle extends Pick<RungReport, 'from' | 'to' | 'attempt'> {
  /**
   * `rung`: a rung failed or was declined. `no_path`: no rungs lead from its contract. `doubt`: the checks of its
   * declared contract pass, but an earlier rung's fail. `removed`: `contract:` was deleted from its file.
   */
  kind: 'rung' | 'no_path' | 'doubt' | 'removed';
  result: 'declined' | 'failed' | 'no_path';
  reason: string;
  /** Identifies the obstacle. Answers and strikes are reset when the key changes. */
  key: string;
  /** Whether the workflow may ever run despite this obstacle. */
  isWaivable: boolean;
}

/** The answers that apply to every later trigger. */
export type LastingAnswer = 'run_on_old' | 'keep_blocked';

export interface Block extends Obstacle {
  decision: string;
  /** A person's answer from before the rung was retried. It applies until they give another `LastingAnswer`. */
  earlierAnswer?: LastingAnswer;
  /** When the rung was last tried. */
  triedAt: number;
  strikes: number;
  lastStrike: { at: number; run: string } | null;
}

/** The versions of the files when they were verified. They need no new verification while these are unchanged. */
export interface FileVersions {
  /** The version of the workflow's file. Null if there was no ladder to verify its contract against. */
  manifest: string | null;
  /** The version of the ladder's files. Null while the workflow has a rung to apply. */
  ladder: string | null;
}

/** What the engine has itself verified about a workflow's contract, whatever the workflow's file declares. */
export interface UpgradeState extends FileVersions {
  /** The contract that the engine has verified, or that a person has accepted. */
  contract: string | null;
  /** The lowest contract that the workflow is known to have had. */
  origin: string | null;
  /** A higher contract that the file declared but that failed verification. Some rungs below it may already be done. */
  claimed: string | null;
  /** The id of the attempt in progress. */
  attempt: string | null;
  block: Block | null;
  promotedAt: number | null;
}

/** These are in the workflow's stream. */
export type UpgradeEvent = { workflow: string } & (
  | ({ type: 'upgrade.contract_seen'; contract: string | null; claimed?: string | null } & FileVersions)
  | { type: 'upgrade.started'; attempt: string }
  | ({ type: 'upgrade.finished' } & RungAttempt)
  | { type: 'upgrade.blocked'; block: Block }
  | { type: 'upgrade.unblocked' }
);

export function isUpgradeEvent<E extends Event>(event: E): event is E & UpgradeEvent {
  return event.type.startsWith('upgrade.');
}

declare module '../../../core/journal/events.ts' {
  interface EventsByTopic {
    upgrades: UpgradeEvent;
  }
}

declare module '../../../core/runs/preflight-events.ts' {
  interface Preflighted {
    upgrades?: RungReport[];
    /** The run goes on although an upgrade is stuck. */
    isOnOldContract?: boolean;
  }
}

declare module '../../../core/runs/purpose.ts' {
  interface Purposes {
    upgrade: true;
  }
}

declare module '../../../core/decisions/decision.ts' {
  interface QuestionKinds {
    /** An upgrade cannot go on without a person. `run` is the run that needed it, and `content` the attempt's diff. */
    upgrade: AboutWorkflow & { run: string | null; content: Content[] };
  }
}
