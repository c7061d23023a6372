import type { Event, Recorded } from '../journal/events.ts';

/** What is at one path of a folder. A symbolic link is recorded as its target text, and is never followed. */
export type Entry =
  { kind: 'file'; hash: string; mode: number } | { kind: 'link'; target: string } | { kind: 'folder' };

export interface Change {
  /** Relative to the folder that is changed. */
  path: string;
  before: Entry | null;
  after: Entry | null;
  /** Set if only the version in `contract:` changes. Such a file is not backed up. */
  onlyStamp?: true;
}

/** All that is needed to finish a promotion after a crash. */
export interface PromotionPlan {
  workflow: string;
  /** Where the replaced files are backed up, relative to the workflow's folder. */
  backup: string;
  changes: Change[];
  /** The changes to the workflow's `$STATE_DIR`, if there are any. */
  stateChanges?: Change[];
  /**
   * The events that the promotion makes true, such as a new contract version. Whichever process finishes it records
   * them.
   */
  effects: Recorded[];
}

/**
 * The events of a promotion, in the workflow's stream. `promotion.kept` says that the backup and the new files are on
 * disk. After a crash before that event, the promotion is abandoned and the folder stays as it was. After a crash later
 * on, the promotion is finished.
 */
export type PromotionEvent =
  | ({ type: 'promotion.planned' } & PromotionPlan)
  | { type: 'promotion.kept' | 'promotion.finished' | 'promotion.abandoned'; workflow: string };

export interface Promotion extends PromotionPlan {
  /** Whether `promotion.kept` has been recorded, so that the promotion must be finished and not abandoned. */
  isKept: boolean;
}

export function isPromotionEvent<E extends Event>(event: E): event is E & PromotionEvent {
  return event.type.startsWith('promotion.');
}

/** Applies an event to the promotion that is in progress in a workflow's folder. Returns undefined when none is. */
export function evolvePromotion(open: Promotion | undefined, event: PromotionEvent): Promotion | undefined {
  if (event.type !== 'promotion.planned')
    return open && event.type === 'promotion.kept' ? { ...open, isKept: true } : undefined;
  const { workflow, backup, changes, stateChanges, effects } = event;
  return { workflow, backup, changes, ...(stateChanges && { stateChanges }), effects, isKept: false };
}

/** The changes that undo these. */
export function reversed(changes: Change[]): Change[] {
  return changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
}

export function isSameEntry(a: Entry | null, b: Entry | null): boolean {
  if (a?.kind === 'file' && b?.kind === 'file') return a.hash === b.hash && a.mode === b.mode;
  if (a?.kind === 'link' && b?.kind === 'link') return a.target === b.target;
  return a?.kind === b?.kind;
}

/** A changed file or link, as it is shown to people. Folders are not listed. */
export interface FileChange {
  path: string;
  change: 'added' | 'changed' | 'removed';
  /** The hash that it had, if it was a file. */
  was: string | null;
}

/** The prefix that marks a path as part of the workflow's state, in a list that also has paths of its folder. */
export const STATE_PREFIX = '$STATE_DIR/';

export function fileChanges(changes: Change[], prefix = ''): FileChange[] {
  const isFile = (entry: Entry | null): boolean => entry !== null && entry.kind !== 'folder';
  return changes
    .filter(({ before, after }) => isFile(before) || isFile(after))
    .map(({ path, before, after }) => ({
      path: prefix + path,
      change: !isFile(before) ? 'added' : isFile(after) ? 'changed' : 'removed',
      was: before?.kind === 'file' ? before.hash : null,
    }));
}
