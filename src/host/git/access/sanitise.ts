import { lstatSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isRegularFile } from '../../files/files.ts';
import { followed, inRealFolder } from '../../files/links.ts';
import type { Setting } from '../settings.ts';
import { formatConfig, isHarmless, isPlainRemote, parseConfig } from './config.ts';
import { commonDirOf, gitDirOf, isListedWorktree, isThere, readSettingsFile } from './find.ts';
import { placesOf, setAside } from './path-snapshot.ts';
import type { SettingsPaths } from './settings-paths.ts';

/** Whether a real path is one that the agent could write. */
type IsWritable = (path: string) => boolean;

/** In a git folder that an agent made, sets aside everything that could run a program or lead to another repository. */
export async function sanitiseGitDir(gitDir: string, isWritable: IsWritable): Promise<string[]> {
  const at = (name: string): string => join(gitDir, name);
  const isLink = (name: string): boolean => isThere(at(name)) && lstatSync(at(name)).isSymbolicLink();
  // Links are set aside first, so that the code below never follows one.
  const undone = ['objects', 'objects/info', 'refs', 'info', 'commondir'].flatMap((name) =>
    isLink(name) ? [setAside(at(name))] : [],
  );
  const unwanted = [
    ...['hooks', 'remotes', 'branches'].map(at).filter(hasMoreThanSamples),
    ...['info/attributes', 'objects/info/alternates'].map(at).filter(isThere),
    ...(isWritable(commonDirOf(gitDir)) ? [] : [at('commondir')]),
  ];
  undone.push(...unwanted.map(setAside));

  // A submodule's git folder names its work tree.
  const isWanted = (setting: Setting): boolean =>
    isHarmless(setting) ||
    isPlainRemote(setting) ||
    (setting[0] === 'core.worktree' && isWritable(followed(resolve(gitDir, setting[1]))));
  for (const file of ['config', 'config.worktree'].map(at).filter(isThere)) {
    const bytes = isRegularFile(file) ? readSettingsFile(file, 'latin1') : '';
    const settings = bytes ? await parseConfig(bytes) : undefined;
    if (settings?.every(isWanted) || (isRegularFile(file) && lstatSync(file).size === 0)) continue;
    undone.push(setAside(file));
    writeFileSync(file, formatConfig(settings?.filter(isWanted) ?? []), { flag: 'wx' });
  }
  return undone;
}

/** Does the same for a work tree that an agent made. Call it after `sanitiseGitDir` has dealt with its git folder. */
export async function sanitiseWorkTree(
  dotGit: string,
  paths: SettingsPaths,
  isWritable: IsWritable,
): Promise<string[]> {
  const gitDir = gitDirOf(dotGit);
  if (!isWritable(gitDir) && !isListedWorktree(dotGit)) return [setAside(dotGit)];
  // The user's own `core.hooksPath` may be relative, and then names a folder in every work tree.
  const places = (await paths.hookFolders(gitDir, dirname(dotGit))).flatMap((folder) => placesOf(folder));
  return places.flatMap((place) =>
    inRealFolder(place) === place && isWritable(place) && isInWorkTree(dotGit, place) && hasMoreThanSamples(place)
      ? [setAside(place)]
      : [],
  );
}

function isInWorkTree(dotGit: string, path: string): boolean {
  return path.startsWith(`${dirname(dotGit)}/`);
}

function hasMoreThanSamples(path: string): boolean {
  if (!isThere(path)) return false;
  return !lstatSync(path).isDirectory() || readdirSync(path).some((name) => !name.endsWith('.sample'));
}
