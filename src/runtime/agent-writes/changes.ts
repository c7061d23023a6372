import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { statOf } from '../../host/files/files.ts';
import { mayBeRun } from '../../host/project/workflows/step-files.ts';
import { identityFrom } from './moved-workflows.ts';

const FILES_BETWEEN_YIELDS = 2000;

export interface ChangeSearch {
  root: string;
  /** A timestamp from the same file system. It is compared with each file's ctime, which a program cannot set back. */
  since: number;
  /** If set, each entry directly inside the root is a separate part, as in a run's workspace. */
  isShared?: boolean;
  /** Folders that another search covers. */
  skipped?: string[];
  skipsRepositories?: boolean;
  /** The identities of folders with an agent's code that are no longer where they were. Moving a folder alters no file. */
  moved?: (string | undefined)[];
}

export interface Change {
  path: string;
  /** The part of the root that the path is in. A git repository is a separate part. */
  part: string;
  isCode: boolean;
}

/** Finds the files that have changed in a folder. A folder that has been moved, or cannot be listed, counts as code. */
export async function findChanges(search: ChangeSearch): Promise<Change[]> {
  const changes: Change[] = [];
  const queue = [{ path: search.root, part: search.root }];
  for (let next = queue.pop(), seen = 1; next; next = queue.pop(), seen++) {
    if (seen % FILES_BETWEEN_YIELDS === 0) await yieldTurn();
    const { path } = next;
    const isRoot = path === search.root;
    if (!isRoot && search.skipped?.includes(path)) continue;
    const { stats, names } = look(path, isRoot);
    const isRepository = names?.includes('.git');
    if (!stats || (isRepository && search.skipsRepositories)) continue;
    const part = isRepository && !isInRepository(next.part) ? path : next.part;
    for (const name of names?.filter((it) => it !== '.git') ?? [])
      queue.push({
        path: join(path, name),
        part: isRoot && search.isShared && !isRepository ? join(path, name) : part,
      });
    if (stats.isDirectory() && search.moved?.includes(identityFrom(stats))) changes.push({ path, part, isCode: true });
    else if (!names && stats.ctimeMs >= search.since)
      changes.push({ path, part, isCode: stats.isDirectory() || stats.isSymbolicLink() || mayBeRun(path, stats.mode) });
  }
  return changes;
}

export function isInRepository(folder: string): boolean {
  return statOf(join(folder, '.git')) !== undefined;
}

/**
 * Ignores errors, because a parallel step may remove what is being searched, and an agent may leave a folder that
 * cannot be listed.
 */
function look(path: string, followsLink: boolean): { stats: Stats | undefined; names?: string[] } {
  let stats: Stats | undefined;
  try {
    stats = followsLink ? statOf(path) : lstatSync(path);
    return stats?.isDirectory() ? { stats, names: readdirSync(path) } : { stats };
  } catch {
    return { stats: stats && statOf(path) };
  }
}
