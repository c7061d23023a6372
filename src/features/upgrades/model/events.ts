import type { Event, Recorded } from '../../../core/journal/events.ts';
import type { CheckResult } from '../../../core/runs/evidence.ts';
import type { EvidenceRef } from '../../../core/runs/run-events.ts';
import type { FileChange } from '../../../core/staging/promotion.ts';
import { compareVersions } from './version.ts';

/** `deferred` is nobody's fault: a full disk, a busy workflow or an edit conflict. */
export type RungResult = 'applied' | 'verified' | 'declined' | 'failed' | 'no_path' | 'deferred';

/** What became of one rung, for one trigger or one `upgrade`. */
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

/** One try at a rung, or one look at whether it was done already. */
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
  /** From the workflow's folder. */
  backup: string | null;
  /** The run that was waiting for it. */
  trigger: string | null;
}

/** Why a workflow cannot go on. */
export interface Obstacle extends Pick<RungReport, 'from' | 'to' | 'attempt'> {
  /** A rung that was not done; no path; an earlier rung that fails under a later stamp; `contract:` removed. */
  kind: 'rung' | 'no_path' | 'doubt' | 'removed';
  result: 'declined' | 'failed' | 'no_path';
  reason: string;
  /** Answers and strikes last while this is the same. */
  key: string;
  /** Whether the workflow may ever run although it stands. */
  isWaivable: boolean;
}

/** The answers that apply to every later trigger. */
export type LastingAnswer = 'run_on_old' | 'keep_blocked';

export interface Block extends Obstacle {
  decision: string;
  /** What a person said before the rung was tried again. It applies until they give another lasting answer. */
  earlierAnswer?: LastingAnswer;
  /** When the rung was last tried. */
  triedAt: number;
  strikes: number;
  lastStrike: { at: number; run: string } | null;
}

/** How the files stood on the disk. While they stand so, what was concluded from them holds. */
export interface Marks {
  /** Of the workflow's file. Null if there was no ladder to verify its contract by. */
  manifest: string | null;
  /** Of the ladder's files. Null while the workflow owes a rung. */
  ladder: string | null;
}

/** Where a workflow stands on the ladder, as far as the engine has seen for itself. */
export interface Standing extends Marks {
  /** The contract that is believed. */
  contract: string | null;
  /** The first that was. */
  origin: string | null;
  /** A higher one that was claimed and not believed. Up to there, a rung may have been done already. */
  claimed: string | null;
  /** The attempt that has not been judged. */
  attempt: string | null;
  block: Block | null;
  promotedAt: number | null;
}

/** These are in the workflow's stream. */
export type UpgradeEvent = { workflow: string } & (
  | ({ type: 'upgrade.contract_seen'; contract: string | null; claimed?: string | null } & Marks)
  | { type: 'upgrade.started'; attempt: string }
  | ({ type: 'upgrade.finished' } & RungAttempt)
  | { type: 'upgrade.blocked'; block: Block }
  | { type: 'upgrade.unblocked' }
);

export const UNSEEN: Standing = {
  contract: null,
  origin: null,
  claimed: null,
  manifest: null,
  ladder: null,
  attempt: null,
  block: null,
  promotedAt: null,
};

export function isUpgradeEvent<E extends Event>(event: E): event is E & UpgradeEvent {
  return event.type.startsWith('upgrade.');
}

/** The one fold of a workflow's standing, which the store and `audit` both use. */
export function evolveStanding(standing: Standing, event: Recorded<UpgradeEvent>): Standing {
  switch (event.type) {
    case 'upgrade.contract_seen': {
      const { contract, manifest, ladder, claimed = standing.claimed } = event;
      return believing({ ...standing, claimed, manifest, ladder }, contract);
    }
    case 'upgrade.started':
      return { ...standing, attempt: event.attempt, ladder: null };
    case 'upgrade.finished': {
      const attempt = standing.attempt === event.id ? null : standing.attempt;
      if (event.result === 'verified') return believing(standing, event.to);
      if (event.result !== 'applied') return { ...standing, attempt };
      return believing({ ...standing, attempt, promotedAt: event.at }, event.to);
    }
    case 'upgrade.blocked':
      return { ...standing, block: event.block, ladder: null };
    case 'upgrade.unblocked':
      return { ...standing, block: null };
  }
}

function believing(standing: Standing, contract: string | null): Standing {
  const isBelow = (other: string | null): boolean => compareVersions(contract ?? '', other ?? '') < 0;
  const { origin, claimed } = standing;
  return {
    ...standing,
    contract,
    origin: origin === null || isBelow(origin) ? contract : origin,
    claimed: isBelow(claimed) ? claimed : null,
  };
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
