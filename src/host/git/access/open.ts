import { lstatSync, readdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isInside, statOf } from '../../files/files.ts';
import { followed } from '../../sandbox/links.ts';
import type { Layout } from '../../sandbox/mounts.ts';
import { git, records, toText } from '../command.ts';
import { parseConfig } from './config.ts';
import { commonDirOf, gitDirOf, isListedWorktree, smallText } from './find.ts';

export type Opening = Required<Pick<Layout, 'visible' | 'writable' | 'readOnly' | 'emptied' | 'blanked'>>;

export const NOTHING: Opening = { visible: [], writable: [], readOnly: [], emptied: [], blanked: [] };

/**
 * The git folders that a commit in a work tree writes. A `.git` file may have been written by an agent, so it opens a
 * repository only if that repository points back at it.
 */
export async function openGitDirs(top: string): Promise<Opening> {
  const dotGit = join(top, '.git');
  const gitDir = gitDirOf(dotGit);
  if (lstatSync(dotGit).isDirectory()) return { ...NOTHING, writable: [dotGit] };
  if (!isListedWorktree(dotGit))
    return (await isSubmoduleOf(gitDir, top)) ? { ...NOTHING, writable: [gitDir] } : NOTHING;
  const common = commonDirOf(gitDir);
  const siblings = readdirSync(dirname(gitDir)).map((name) => join(dirname(gitDir), name));
  const others = [join(common, 'HEAD'), join(common, 'index'), ...siblings.filter((folder) => folder !== gitDir)];
  return { ...NOTHING, writable: [common], readOnly: others };
}

async function isSubmoduleOf(gitDir: string, top: string): Promise<boolean> {
  const settings = (await parseConfig(smallText(join(gitDir, 'config'), 'latin1'))) ?? [];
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
 * Shows the rest of a work tree, read-only, since to git a file that is out of sight has been deleted. What git does not
 * track, such as a `.env`, stays out of sight.
 */
export async function showTracked(top: string, isShown: (path: string) => boolean): Promise<Opening> {
  const listed = await git(top, ['ls-files', '-z', '--others', '--directory']);
  const untracked = records(toText(listed))
    .map((path) => resolve(top, path))
    .filter((path) => !isShown(path) && followed(path) === path && isInside(top, path));
  return {
    ...NOTHING,
    visible: [top],
    emptied: untracked.filter((path) => statOf(path)?.isDirectory()),
    blanked: untracked.filter((path) => statOf(path)?.isFile()),
  };
}
