import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { statOf } from '../../host/files/files.ts';
import { mayBeRun } from '../../host/project/workflows/step-files.ts';

const FILES_BETWEEN_YIELDS = 2000;

export interface ChangeSearch {
  root: string;
  /** A time on the same disk. No program can set a file's change time back. */
  since: number;
  /** Each thing directly inside the root counts by itself, as in a run's workspace. */
  isShared: boolean;
  /** Folders that another search covers. */
  skipped: string[];
  skipsRepositories: boolean;
}

/** The parts of a folder in which a file has changed, each with whether code has. A repository is a part of its own. */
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

/** A parallel step may remove what is being searched, and an agent may leave a folder that nobody can list. */
function look(path: string, followsLink: boolean): { stats: Stats | undefined; names: string[] } {
  try {
    const stats = followsLink ? statOf(path) : lstatSync(path);
    return { stats, names: stats?.isDirectory() ? readdirSync(path) : [] };
  } catch {
    return { stats: undefined, names: [] };
  }
}
