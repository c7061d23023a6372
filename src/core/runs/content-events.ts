/** A file or a git tree that matters to a gate or to an outcome. `path` is from the project. */
export interface Place {
  type: 'file' | 'git';
  path: string;
}

/** A place as it was at one moment. `writtenAt` tells a file that was written again with the same bytes. */
export interface Observed extends Place {
  hash: string;
  writtenAt?: number;
}

/** What a run's steps did with content that a gate reviews. `path` is the step's visit. */
export type ContentEvent =
  /** What a step that an outcome rests on was working on, as it began and as it ended. */
  | { type: 'content.observed'; path: string; moment: 'before' | 'after'; places: Observed[] }
  /** The step removed the item at `index` of an approved decision's content. */
  | { type: 'content.removed'; path: string; decision: string; index: number }
  /** The step is about to run with no consent at the gate with this address, although it takes one for granted. */
  | { type: 'content.used_without_consent'; path: string; gate: string }
  /** A finished step runs again, since what it checked has changed. The run then goes on from where it was. */
  | { type: 'step.recheck_started'; path: string; reason: string };

export function isContentEvent<E extends { type: string }>(event: E): event is E & ContentEvent {
  return event.type.startsWith('content.') || event.type === 'step.recheck_started';
}
