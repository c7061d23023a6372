import { lstatSync, readdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isInside, statOf } from '../../files/files.ts';
import { followed } from '../../files/links.ts';
import type { Layout } from '../../sandbox/layout/mounts.ts';
import { git, records, toText } from '../command.ts';
import { parseConfig } from './config.ts';
import { commonDirOf, gitDirOf, isListedWorktree, readSettingsFile } from './find.ts';

export type GitMounts = Required<Pick<Layout, 'visible' | 'writable' | 'readOnly' | 'emptied' | 'blanked'>>;

export const NO_MOUNTS: GitMounts = { visible: [], writable: [], readOnly: [], emptied: [], blanked: [] };

/**
 * The mounts that let an agent commit in a work tree. An agent may have written a `.git` file, so the repository that
 * the file names is made writable only if that repository points back at it.
 */
export async function openGitDirs(top: string): Promise<GitMounts> {
  const dotGit = join(top, '.git');
  const gitDir = gitDirOf(dotGit);
  if (lstatSync(dotGit).isDirectory()) return { ...NO_MOUNTS, writable: [dotGit] };
  if (!isListedWorktree(dotGit))
    return (await isSubmoduleOf(gitDir, top)) ? { ...NO_MOUNTS, writable: [gitDir] } : NO_MOUNTS;
  const common = commonDirOf(gitDir);
  const siblings = readdirSync(dirname(gitDir)).map((name) => join(dirname(gitDir), name));
  const others = [join(common, 'HEAD'), join(common, 'index'), ...siblings.filter((folder) => folder !== gitDir)];
  return { ...NO_MOUNTS, writable: [common], readOnly: others };
}

async function isSubmoduleOf(gitDir: string, top: string): Promise<boolean> {
  const settings = (await parseConfig(readSettingsFile(join(gitDir, 'config'), 'latin1'))) ?? [];
  return settings.some(([key, value]) => key === 'core.worktree' && followed(resolve(gitDir, value)) === top);
}

/** Whether a subfolder is part of the repository around it, and not merely inside its folder. */
export function isPartOf(top: string, folder: string): Promise<boolean> {
  return git(top, ['check-ignore', '-q', '--', `./${relative(top, folder)}`]).then(
    () => false,
    () => true,
  );
}

/**
 * Shows the rest of a work tree, read-only, since git would take a file that it cannot see to be deleted. Untracked
 * files, such as a `.env`, stay hidden.
 */
export async function showTracked(top: string, isShown: (path: string) => boolean): Promise<GitMounts> {
  const listed = await git(top, ['ls-files', '-z', '--others', '--directory']);
  const untracked = records(toText(listed))
    .map((path) => resolve(top, path))
    .filter((path) => !isShown(path) && followed(path) === path && isInside(top, path));
  return {
    ...NO_MOUNTS,
    visible: [top],
    emptied: untracked.filter((path) => statOf(path)?.isDirectory()),
    blanked: untracked.filter((path) => statOf(path)?.isFile()),
  };
}
