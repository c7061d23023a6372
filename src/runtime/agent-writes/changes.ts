import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { statOf } from '../../host/files/files.ts';
import { mayBeRun } from '../../host/project/workflows/step-files.ts';

const FILES_BETWEEN_YIELDS = 2000;

export interface ChangeSearch {
  root: string;
  /** A timestamp from the same file system. It is compared with each file's ctime, which a program cannot set back. */
  since: number;
  /** If set, each entry directly inside the root is a separate part, as in a run's workspace. */
  isShared: boolean;
  /** Folders that another search covers. */
  skipped: string[];
  skipsRepositories: boolean;
}

/**
 * Finds the parts of a folder in which a file has changed, and says for each whether code has changed. A git repository
 * is a separate part.
 */
export async function changedParts(search: ChangeSearch): Promise<Map<string, boolean>> {
  const parts = new Map<string, boolean>();
  const queue = [{ path: search.root, part: search.root }];
  for (let next = queue.pop(), seen = 1; next; next = queue.pop(), seen++) {
    if (seen % FILES_BETWEEN_YIELDS === 0) await yieldTurn();
    const { path } = next;
    const isRoot = path === search.root;
    if (parts.get(next.part) || (!isRoot && search.skipped.includes(path))) continue;
    const { stats, names } = look(path, isRoot);
    const isRepository = names.includes('.git');
    if (isRepository && search.skipsRepositories) continue;
    const part = isRepository && !isInRepository(next.part) ? path : next.part;
    for (const name of names.filter((it) => it !== '.git'))
      queue.push({
        path: join(path, name),
        part: isRoot && search.isShared && !isRepository ? join(path, name) : part,
      });
    if (stats && !stats.isDirectory() && stats.ctimeMs >= search.since)
      parts.set(part, stats.isSymbolicLink() || mayBeRun(path, stats.mode));
  }
  return parts;
}

export function isInRepository(folder: string): boolean {
  return statOf(join(folder, '.git')) !== undefined;
}

/**
 * Ignores errors, because a parallel step may remove what is being searched, and an agent may leave a folder that
 * cannot be listed.
 */
function look(path: string, followsLink: boolean): { stats: Stats | undefined; names: string[] } {
  try {
    const stats = followsLink ? statOf(path) : lstatSync(path);
    return { stats, names: stats?.isDirectory() ? readdirSync(path) : [] };
  } catch {
    return { stats: undefined, names: [] };
  }
}
