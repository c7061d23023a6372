import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside, statOf } from '../../files/files.ts';
import { foldersAbove, followed } from '../../files/links.ts';
import { commonDirOf, findRepositories, gitDirOf, isThere, topOf } from './find.ts';
import { identityOf, type PathSnapshot, placesOf, restore, snapshotOf } from './path-snapshot.ts';
import { sanitiseGitDir, sanitiseWorkTree } from './sanitise.ts';
import { type GitUser, SettingsPaths } from './settings-paths.ts';

const MAX_OTHER_REPOSITORIES = 20;

/** Git's hooks and settings in the places that an agent can write, as they were before its turn. It is plain JSON. */
export interface GitGuard {
  user: GitUser;
  since: number;
  /** The real paths that it can write. */
  roots: string[];
  dotGits: string[];
  /** Each git folder's identity, by its path. */
  gitDirs: Record<string, string>;
  watched: PathSnapshot[];
}

/** Records git's hooks and settings before a turn, so that `undoGitChanges` can undo any change to them. */
export async function guardGit(roots: string[], repositoryTop: string | undefined, user: GitUser): Promise<GitGuard> {
  const since = Date.now();
  const found = await findRepositories(roots);
  // A writable folder may contain the hooks of a repository that lies around it.
  const around = roots.flatMap((root) => topOf(root) ?? []).map((top) => join(top, '.git'));
  const dotGits = [...new Set([...found.dotGits, ...around])];
  const named = dotGits.map(gitDirOf).filter((gitDir) => statOf(gitDir)?.isDirectory());
  const gitDirs = [...new Set([...found.gitDirs, ...named, ...named.map(commonDirOf)])];

  const isWritable = (path: string): boolean => roots.some((root) => isInside(root, path));
  // A read-only mount needs an existing folder, so the missing ones are created. Git ignores them while they are empty.
  for (const gitDir of found.gitDirs.filter(
    (folder) => commonDirOf(folder) === folder && isThere(join(folder, 'HEAD')),
  ))
    for (const folder of ['hooks', 'info'].map((name) => join(gitDir, name)))
      if (!isThere(folder)) makeIfAllowed(folder);

  const paths = new SettingsPaths(user);
  const settings = await Promise.all([
    paths.ofUser(),
    ...gitDirs.map((gitDir) => paths.ofGitDir(gitDir)),
    ...dotGits.map((dotGit) => paths.ofWorkTree(dotGit)),
  ]);
  // A new `.git` in one of these would shadow the repository around it, and could have a remote of the agent's choice.
  const shadows = roots
    .filter((root) => repositoryTop && foldersAbove(root).includes(repositoryTop) && topOf(root) === repositoryTop)
    .map((root) => join(root, '.git'));
  const places = [...new Set([...settings.flat(), ...shadows].flatMap((path) => placesOf(path)))];
  const inside = roots.filter((root) => places.some((place) => place !== root && isInside(place, root)));
  return {
    user,
    since,
    roots,
    dotGits,
    gitDirs: Object.fromEntries(gitDirs.map((gitDir) => [gitDir, identityOf(gitDir)])),
    // Shallower first, since a link must be put back before what lies behind it is looked at.
    watched: [...places.filter(isWritable), ...inside].sort((a, b) => a.length - b.length).map(snapshotOf),
  };
}

/** The paths that the turn's sandbox must make read-only. `top` is the top of the repository that the turn works in. */
export function readOnlyPaths({ roots, gitDirs, watched }: GitGuard, top: string | undefined): string[] {
  const own = top ? [gitDirOf(join(top, '.git')), commonDirOf(gitDirOf(join(top, '.git')))] : [];
  const isGiven = (gitDir: string): boolean =>
    roots.includes(dirname(gitDir)) || own.some((folder) => isInside(folder, gitDir) || isInside(gitDir, folder));
  // Each path takes a mount, and a loop may have left hundreds of clones in the workspace. Past the first few, each git
  // folder is made read-only as a whole.
  const whole = Object.keys(gitDirs)
    .filter((gitDir) => !isGiven(gitDir))
    .slice(MAX_OTHER_REPOSITORIES);
  return [...whole, ...watched.flatMap(({ path, was }) => (was === 'link' ? [] : [path]))];
}

/**
 * Undoes the changes that no mount could prevent. Call it once the turn's processes have ended. Returns the paths that
 * it changed, and those that it could not check.
 */
export async function undoGitChanges(guard: GitGuard): Promise<{ undone: string[]; unchecked: string[] }> {
  const { roots, since, watched } = guard;
  const isWritable = (path: string): boolean => roots.some((root) => isInside(root, path));
  const undone: string[] = [];
  const unchecked: string[] = [];
  // A failure on one path must not stop the others from being restored.
  const undo = (path: string, work: Promise<string[]>): Promise<unknown> =>
    work.then(
      (paths) => undone.push(...paths),
      () => unchecked.push(path),
    );
  for (const before of watched) await undo(before.path, restore(before, since));

  const { gitDirs, dotGits, unsearched } = await findRepositories(roots, since);
  const isNew = (gitDir: string): boolean => guard.gitDirs[gitDir] !== identityOf(gitDir);
  // A path may have gone since the search, if a folder around it has been set aside.
  const isInPlace = (path: string): boolean => isThere(path) && followed(dirname(path)) === dirname(path);
  // A later `git init` would complete a `.git` that has only hooks in it.
  const unfinished = dotGits.filter((dotGit) => gitDirOf(dotGit) === dotGit && statOf(dotGit)?.isDirectory());
  for (const gitDir of new Set([...gitDirs, ...unfinished]))
    if (isNew(gitDir) && isInPlace(gitDir)) await undo(gitDir, sanitiseGitDir(gitDir, isWritable));
  const paths = new SettingsPaths(guard.user);
  for (const dotGit of dotGits) {
    const gitDir = gitDirOf(dotGit);
    const isAgents = !guard.dotGits.includes(dotGit) || (isWritable(gitDir) && isNew(gitDir));
    if (isAgents && isInPlace(dotGit)) await undo(dotGit, sanitiseWorkTree(dotGit, paths, isWritable));
  }
  return { undone, unchecked: [...unchecked, ...unsearched] };
}

/** If we are not allowed to create the folder, neither is the agent, so a failure is harmless. */
function makeIfAllowed(folder: string): void {
  try {
    mkdirSync(folder);
  } catch {}
}
