import type { Event, Recorded } from '../journal/events.ts';

/** What is at one path of a folder. A link is its text, and is never followed. */
export type Entry =
  { kind: 'file'; hash: string; mode: number } | { kind: 'link'; target: string } | { kind: 'folder' };

export interface Change {
  /** From the folder that it is made in. */
  path: string;
  before: Entry | null;
  after: Entry | null;
  /** Only `contract:` differs, so there is nothing to keep. */
  onlyStamp?: true;
}

/** All that is needed to finish a promotion after a crash. */
export interface PromotionPlan {
  workflow: string;
  /** Where what it replaces is kept, from the workflow's folder. */
  backup: string;
  changes: Change[];
  /** The changes to the workflow's `$STATE_DIR`, if there are any. */
  stateChanges?: Change[];
  /** What the promotion means, such as a stamp. These are recorded with its end, by whoever ends it. */
  effects: Recorded[];
}

/**
 * These are in the workflow's stream. Until `kept`, a crash abandons the promotion and the folder is wholly old.
 * From then on a crash is followed by `finished`, and the folder is wholly new.
 */
export type PromotionEvent =
  | ({ type: 'promotion.planned' } & PromotionPlan)
  | { type: 'promotion.kept' | 'promotion.finished' | 'promotion.abandoned'; workflow: string };

export interface Promotion extends PromotionPlan {
  isKept: boolean;
}

export function isPromotionEvent<E extends Event>(event: E): event is E & PromotionEvent {
  return event.type.startsWith('promotion.');
}

/** The promotion that is under way in a workflow's folder, if one is. */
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

/** A changed file or link, for people. Folders come and go with what is in them. */
export interface FileChange {
  path: string;
  change: 'added' | 'changed' | 'removed';
  /** The hash that it had, if it was a file. */
  was: string | null;
}

/** How a path in a workflow's state begins, where it is listed among those of its folder. */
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
