import { chmodSync, type Dirent, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { codeOf } from '../../../core/errors.ts';
import { isInside, statOf } from '../../files/files.ts';
import { foldersAbove, followed } from '../../files/links.ts';
import type { Project } from '../../project/project.ts';

const FOLDERS_BETWEEN_YIELDS = 500;
const MAX_SETTINGS_BYTES = 1024 * 1024;
const OWNER_ALL = 0o700;

/** The repositories under some folders, by real paths. */
export interface Found {
  /** Each `.git`, whether a folder, a file or a link. */
  dotGits: string[];
  /** Each folder that git would take for a repository's own: a `.git`, a bare one, a submodule's or a worktree's. */
  gitDirs: string[];
  /** Folders that could not be listed. */
  unsearched: string[];
}

/**
 * Finds the repositories under some folders, following no links. `since` is when an agent's turn began. If it is given,
 * no folder is skipped, not even `node_modules`, because git enters a repository wherever the index names one.
 */
export async function findRepositories(roots: string[], since?: number): Promise<Found> {
  const found: Found = { dotGits: [], gitDirs: [], unsearched: [] };
  const isOutermost = (root: string): boolean => !roots.some((other) => other !== root && isInside(other, root));
  const queue = [...new Set(roots)].filter((root) => isOutermost(root) && statOf(root)?.isDirectory());
  for (const [count, folder] of queue.entries()) {
    if (count % FOLDERS_BETWEEN_YIELDS === FOLDERS_BETWEEN_YIELDS - 1) await yieldTurn();
    const entries = list(folder, since);
    if (!entries) found.unsearched.push(folder);
    // On macOS, `.GIT` is `.git`.
    const names = new Set(entries?.map(({ name }) => name.toLowerCase()));
    const isGitDir = (names.has('objects') && names.has('refs')) || (names.has('head') && names.has('commondir'));
    if (isGitDir) found.gitDirs.push(folder);
    if (names.has('.git') && isThere(join(folder, '.git'))) found.dotGits.push(join(folder, '.git'));
    const passedOver = since !== undefined ? [] : isGitDir ? ['objects', 'refs', 'logs', 'lfs'] : ['node_modules'];
    for (const entry of entries ?? [])
      if (entry.isDirectory() && !passedOver.includes(entry.name)) queue.push(join(folder, entry.name));
  }
  return found;
}

/** Lists a folder. Returns undefined if it cannot be listed and the agent could have hidden a repository in it. */
function list(folder: string, since: number | undefined): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    // A name that is not UTF-8 looks missing too.
    if (codeOf(error) === 'ENOENT' && !folder.includes('\uFFFD')) return [];
    const stats = statOf(folder);
    if (since === undefined || (stats && (stats.ctimeMs < since || stats.uid !== process.getuid?.()))) return [];
    if (!stats || (stats.mode & OWNER_ALL) === OWNER_ALL) return undefined;
    // The agent made the folder unlistable, but git could still enter it, so it must be searched.
    chmodSync(folder, stats.mode | OWNER_ALL);
    return list(folder, since);
  }
}

/** The top of the work tree that a real path is in. */
export function topOf(path: string): string | undefined {
  return [path, ...foldersAbove(path)].find((folder) => statOf(join(folder, '.git')));
}

/**
 * Like `topOf`, but for a folder that a step works in. It ignores a repository that contains the whole home folder,
 * and, for a path in the project's data folder, a repository that lies around that folder.
 */
export function repositoryAround(project: Project, path: string, home = homedir()): string | undefined {
  const top = topOf(path);
  if (!top || top === path) return top;
  const dataDir = followed(project.dataDir);
  return isInside(top, followed(home)) || (isInside(dataDir, path) && !isInside(dataDir, top)) ? undefined : top;
}

/** The git folder that a `.git` folder, file or link stands for. */
export function gitDirOf(dotGit: string): string {
  const [, named] = /^gitdir: (.*)/s.exec(readSettingsFile(dotGit)) ?? [];
  return followed(named ? resolve(dirname(dotGit), named.trimEnd()) : dotGit);
}

/** Where the hooks, settings and objects of a git folder are. Only a linked worktree has them elsewhere. */
export function commonDirOf(gitDir: string): string {
  return followed(resolve(gitDir, readSettingsFile(join(gitDir, 'commondir')).trimEnd()));
}

/**
 * Whether a repository lists this `.git` file among its worktrees. An agent cannot fake that by writing only the file.
 */
export function isListedWorktree(dotGit: string): boolean {
  const gitDir = gitDirOf(dotGit);
  const back = resolve(gitDir, readSettingsFile(join(gitDir, 'gitdir')).trimEnd());
  return (
    basename(dirname(gitDir)) === 'worktrees' &&
    commonDirOf(gitDir) === dirname(dirname(gitDir)) &&
    join(followed(dirname(back)), basename(back)) === dotGit
  );
}

/** Whether a path exists. A dangling link counts. */
export function isThere(path: string): boolean {
  return statOf(dirname(path))?.isDirectory() === true && lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** Reads a settings file. Returns nothing if it is not a readable file, or is too large to be one. */
export function readSettingsFile(path: string, encoding: 'utf8' | 'latin1' = 'utf8'): string {
  const stats = statOf(path);
  try {
    return stats?.isFile() && stats.size <= MAX_SETTINGS_BYTES ? readFileSync(path, encoding) : '';
  } catch {
    return '';
  }
}
