import type { ApprovedCommit } from '../checkout/commit.ts';

/** A file or a git tree that a gate reviews or an outcome depends on. `path` is relative to the project's root. */
export interface Place {
  type: 'file' | 'git';
  path: string;
}

/** The state of a file or a tree at one moment. `writtenAt` reveals a file that was rewritten with the same bytes. */
export interface Observed extends Place {
  hash: string;
  writtenAt?: number;
}

/** What a run's steps did with content that a gate reviews. `path` is the step's visit. */
export type ContentEvent =
  /** The hashes of the content that a step worked on, taken before and after it, if an outcome depends on the step. */
  | { type: 'content.observed'; path: string; moment: 'before' | 'after'; places: Observed[] }
  /** The step removed the item at `index` of an approved decision's content. */
  | { type: 'content.removed'; path: string; decision: string; index: number }
  /** The step assumes consent at the gate with this address, and is about to run without it. */
  | { type: 'content.used_without_consent'; path: string; gate: string }
  /** A step has made the tree of the checkout at `path` differ from its base, or match it again. */
  | { type: 'checkout.compared'; path: string; changed: boolean }
  /** The engine has made a commit of each checkout that a decision of the gate at `path` approved. */
  | { type: 'gate.committed'; path: string; decision: string; commits: ApprovedCommit[] }
  /** A finished step runs again, since what it checked has changed. The run then goes on from where it was. */
  | { type: 'step.recheck_started'; path: string; reason: string };

const OTHER_TYPES = new Set(['checkout.compared', 'gate.committed', 'step.recheck_started']);

export function isContentEvent<E extends { type: string }>(event: E): event is E & ContentEvent {
  return event.type.startsWith('content.') || OTHER_TYPES.has(event.type);
}
