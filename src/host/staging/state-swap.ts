import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { WHOLE_STATE } from '../../core/staging/copy-scope.ts';
import { type Change, isSameEntry, reversed } from '../../core/staging/promotion.ts';
import { newId } from '../ids.ts';
import type { Project } from '../project/project.ts';
import { hashOfCopy, openCopy } from './copy.ts';
import { EditConflict, prepareSwap, type Swap } from './prepare-swap.ts';
import { swap } from './swap.ts';
import { entryAt } from './tree.ts';

/**
 * Where the state's files go in a backup. Staged copies never include `.countersign`, so this cannot clash with a
 * workflow's file.
 */
const IN_BACKUP = '.countersign/state';

/** Changes that were made in a copy of a workflow's `$STATE_DIR`. */
export interface StateChange {
  changes: Change[];
  /** The hash of the copy before it was changed. */
  original: string;
  /** The frozen copy that holds the new files. */
  work: string;
}

/** The state has changed since it was copied, most likely by a run. */
export class StateConflict extends EditConflict {}

/** A workflow's real `$STATE_DIR`, with links to it followed. It is made if it is missing. */
export function stateFolder(project: Project, workflow: string): string {
  mkdirSync(project.stateDir(workflow), { recursive: true });
  return realpathSync.native(project.stateDir(workflow));
}

/** The state's part of a promotion. It shares the backup of the folder's part. */
export function stateSwap(state: string, changes: Change[], { folder, backup }: Swap): Swap {
  return { folder: state, changes, backup: relative(state, join(folder, backup, IN_BACKUP)) };
}

/**
 * Throws if anything in the state has changed since it was copied. Checking only the changed paths is not enough: a run
 * may have added a file in the old format, or a database could be separated from its log.
 */
export async function requireUnchangedState(state: string, { original }: StateChange): Promise<void> {
  if (hashOfCopy(await openCopy(state, WHOLE_STATE)) !== original) throw new StateConflict('$STATE_DIR');
}

export async function prepareStateSwap(part: Swap, { work }: StateChange): Promise<void> {
  if (part.changes.some(({ before }) => before)) {
    // A workflow's folder is often committed to git with its backups, but its state must not be.
    const above = dirname(join(part.folder, part.backup));
    mkdirSync(above, { recursive: true });
    writeFileSync(join(above, '.gitignore'), '*\n');
  }
  await prepareSwap(part, () => work);
}

/** Restores from the backup whatever a swap has already changed in the state. It is safe to interrupt and run again. */
export async function undoStateSwap({ folder, changes, backup }: Swap): Promise<void> {
  const saved = join(folder, backup);
  const undone: Change[] = [];
  for (const { path, after } of reversed(changes)) {
    const now = await entryAt(folder, path);
    const isSaved = after === null || isSameEntry(await entryAt(saved, path), after);
    if (isSaved && !isSameEntry(now, after)) undone.push({ path, before: now, after });
  }
  // The files that this replaces are backed up too, since someone may have edited them. Each try uses a new backup
  // folder.
  const part = { folder, changes: undone, backup: `${backup}.${newId('undone')}` };
  await prepareSwap(part, () => saved);
  await swap(part);
}
