import { lstatSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isRegularFile } from '../../files/files.ts';
import { followed, inRealFolder } from '../../sandbox/links.ts';
import { formatConfig, isHarmless, isPlainRemote, parseConfig, type Setting } from './config.ts';
import { commonDirOf, gitDirOf, isListedWorktree, isThere, smallText } from './find.ts';
import type { SettingsPaths } from './settings-paths.ts';
import { placesOf, setAside } from './watch.ts';

/** Whether a real path is one that the agent could write. */
type IsWritable = (path: string) => boolean;

/** Takes all that could run a program, or lead to another repository, out of a git folder that an agent made. */
export async function disarmGitDir(gitDir: string, isWritable: IsWritable): Promise<string[]> {
  const at = (name: string): string => join(gitDir, name);
  const isOdd = (name: string): boolean => isThere(at(name)) && lstatSync(at(name)).isSymbolicLink();
  // These go first, so that nothing below is reached through one.
  const undone = ['objects', 'objects/info', 'refs', 'info', 'commondir'].flatMap((name) =>
    isOdd(name) ? [setAside(at(name))] : [],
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
    const bytes = isRegularFile(file) ? smallText(file, 'latin1') : '';
    const settings = bytes ? await parseConfig(bytes) : undefined;
    if (settings?.every(isWanted) || (isRegularFile(file) && lstatSync(file).size === 0)) continue;
    undone.push(setAside(file));
    writeFileSync(file, formatConfig(settings?.filter(isWanted) ?? []), { flag: 'wx' });
  }
  return undone;
}

/** The same for a work tree that an agent made, once its git folder has been disarmed. */
export async function disarmWorkTree(dotGit: string, paths: SettingsPaths, isWritable: IsWritable): Promise<string[]> {
  const gitDir = gitDirOf(dotGit);
  if (!isWritable(gitDir) && !isListedWorktree(dotGit)) return [setAside(dotGit)];
  // The user's own `core.hooksPath` may be relative, and then names a folder in every work tree.
  const places = (await paths.hookFolders(gitDir, dirname(dotGit))).flatMap((folder) => placesOf(folder));
  return places.flatMap((place) =>
    inRealFolder(place) === place && isWritable(place) && isNewTo(dotGit, place) && hasMoreThanSamples(place)
      ? [setAside(place)]
      : [],
  );
}

function isNewTo(dotGit: string, path: string): boolean {
  return path.startsWith(`${dirname(dotGit)}/`);
}

function hasMoreThanSamples(path: string): boolean {
  if (!isThere(path)) return false;
  return !lstatSync(path).isDirectory() || readdirSync(path).some((name) => !name.endsWith('.sample'));
}
