import { accessSync, constants } from 'node:fs';
import { dirname, join } from 'node:path';
import { StepError } from '../../core/errors.ts';
import { BACKUPS_FOLDER, type CopyScope, INCOMING_FOLDER, inScope } from '../../core/staging/copy-scope.ts';
import { type Change, type Entry, isSameEntry } from '../../core/staging/promotion.ts';
import { removeTree, sync, walk } from '../files/files.ts';
import { copyEntry, entryAt, lstatOf } from './tree.ts';

/** The changes to one real folder. `backup` is where the replaced files go, relative to that folder. */
export interface Swap {
  folder: string;
  changes: Change[];
  backup: string;
}

/** Thrown if someone has changed a path since it was copied. The message is the path. */
export class EditConflict extends Error {}

/** An unused name for a backup folder: `migration-backups/<label>-<UTC time>`. */
export function newBackup(folder: string, label: string, now: number): string {
  const name = `${BACKUPS_FOLDER}/${label}-${new Date(now).toISOString().replace(/[-:]|\.\d+/g, '')}`;
  for (let number = 1; ; number++) {
    const path = number === 1 ? name : `${name}-${number}`;
    if (!lstatOf(join(folder, path))) return path;
  }
}

/** Throws an `EditConflict` if a path that is to change has been edited since the folder was copied. */
export async function requireUnedited(folder: string, changes: Change[], scope: CopyScope): Promise<void> {
  const known = new Set(changes.map(({ path }) => path));
  const isInScope = inScope(scope);
  for (const { path, before, after } of changes) {
    const now = await entryAt(folder, path);
    if (now?.kind === 'folder' && after?.kind === 'folder') continue;
    if (!isSameEntry(now, before)) throw new EditConflict(path);
    const above = dirname(path);
    if (above !== '.' && !known.has(above) && !lstatOf(join(folder, above))?.isDirectory())
      throw new EditConflict(above);

    for (const inner of now?.kind === 'folder' ? walk(folder, undefined, path) : []) {
      if (known.has(inner.path)) continue;
      if (isInScope(inner.path) && (inner.entry.isFile() || inner.entry.isSymbolicLink()))
        throw new EditConflict(inner.path);
      // A folder that is being removed simply stays if it has uncopied files. One that is being replaced would lose
      // them.
      if (after) throw new StepError(`${inner.path} was not in the copy, and would be lost with its folder.`);
    }
  }
}

/**
 * The first half of a promotion, which may fail but changes none of the workflow's files. It backs up everything that
 * will be replaced, and collects the new files from `source`. Both are synced to disk, and then read back to check
 * them.
 */
export async function prepareSwap({ folder, changes, backup }: Swap, source: (path: string) => string): Promise<void> {
  const written = new Set<string>();
  const put = async (from: string, path: string, to: string, entry: Entry): Promise<boolean> => {
    const copied = await copyEntry(from, path, join(folder, to));
    if (copied?.kind === 'file') sync(join(folder, to));
    for (let above = dirname(to); copied && above !== '.'; above = dirname(above)) written.add(above);
    if (!isSameEntry(await entryAt(folder, to), copied)) throw new StepError(`${to} did not read back as written.`);
    return isSameEntry(copied, entry);
  };

  await removeTree(join(folder, INCOMING_FOLDER));
  for (const [index, { path, before, after, onlyStamp }] of changes.entries()) {
    const above = join(folder, dirname(path));
    if (lstatOf(above)?.isDirectory()) accessSync(above, constants.W_OK);
    if (before && !onlyStamp && !(await put(folder, path, `${backup}/${path}`, before))) throw new EditConflict(path);
    if (after && after.kind !== 'folder' && !(await put(source(path), path, incomingPath(index), after)))
      throw new StepError(`The copy of ${path} that was to go in is missing, or has been changed.`);
  }
  for (const path of [...written, '.']) sync(join(folder, path));
}

/**
 * Whether the files that `prepareSwap` wrote are still there. After a crash, someone may have cleaned the folder or
 * checked it out again, and the swap would then remove files that have no backup.
 */
export async function isStillPrepared({ folder, changes, backup }: Swap): Promise<boolean> {
  for (const [index, { path, before, after, onlyStamp }] of changes.entries()) {
    const isPending = isSameEntry(await entryAt(folder, path), before);
    const incoming = await entryAt(folder, incomingPath(index));
    if (after && after.kind !== 'folder' && (incoming || isPending) && !isSameEntry(incoming, after)) return false;
    if (isPending && before && !onlyStamp && !isSameEntry(await entryAt(folder, `${backup}/${path}`), before))
      return false;
  }
  return true;
}

/** Undoes `prepareSwap`, however far it got. */
export async function undoPreparation({ folder, backup }: Swap): Promise<void> {
  await removeTree(join(folder, INCOMING_FOLDER));
  if (lstatOf(join(folder, backup))) await removeTree(join(folder, backup));
}

export function incomingPath(index: number): string {
  return `${INCOMING_FOLDER}/${index}`;
}
