import { cpSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, unlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '../../core/errors.ts';
import { INCOMING_FOLDER } from '../../core/staging/copy-scope.ts';
import { type Change, isSameEntry } from '../../core/staging/promotion.ts';
import { removeTree, sync } from '../files/files.ts';
import { incomingPath, type Swap } from './prepare-swap.ts';
import { entryAt, lstatOf } from './tree.ts';

/**
 * The second half of a promotion, which changes the workflow's files by renaming and removing only. It is safe to
 * interrupt and run again. New files are moved in the order of the plan, so the contract version, which comes last, is
 * written last.
 */
export async function swap({ folder, changes, backup }: Swap): Promise<void> {
  const at = (path: string): string => join(folder, path);
  // Between a crash and the restart, a person may have edited a file. Their version is kept beside the old one.
  const setAside = (path: string): void => {
    let aside = at(`${backup}/${path}.edited`);
    while (lstatOf(aside)) aside += '_';
    mkdirSync(dirname(aside), { recursive: true });
    move(at(path), aside);
  };
  const makeFolder = (path: string): void => {
    if (path === '.' || lstatOf(at(path))?.isDirectory()) return;
    makeFolder(dirname(path));
    if (lstatOf(at(path))) setAside(path);
    mkdirSync(at(path));
  };

  for (const { path, before, after } of changes.filter(mustBeRemovedFirst).reverse()) {
    const now = await entryAt(folder, path);
    if (now?.kind === 'folder') {
      if (before?.kind === 'folder' && readdirSync(at(path)).length === 0) rmdirSync(at(path));
    } else if (now && isSameEntry(now, before)) unlinkSync(at(path));
    else if (now && !after) setAside(path);
  }
  for (const [index, { path, before, after }] of changes.entries()) {
    if (after?.kind === 'folder') makeFolder(path);
    if (!lstatOf(at(incomingPath(index)))) continue;
    makeFolder(dirname(path));
    const now = await entryAt(folder, path);
    if (now && (now.kind === 'folder' || !isSameEntry(now, before))) setAside(path);
    renameSync(at(incomingPath(index)), at(path));
  }
  await removeTree(at(INCOMING_FOLDER));
  for (const path of new Set(changes.map((change) => at(dirname(change.path)))))
    if (lstatOf(path)?.isDirectory()) sync(path);
}

/** Renames, or copies and removes across disks. A workflow's state may be on another disk than its backups. */
function move(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    rmSync(from, { recursive: true });
  }
}

/** Whether the old entry must be removed first. Only a file or a link can be replaced by another in one rename. */
function mustBeRemovedFirst({ before, after }: Change): boolean {
  return before !== null && (after === null || before.kind === 'folder' || after.kind === 'folder');
}
