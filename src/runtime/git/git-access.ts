import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import { list } from '../../core/text/words.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import { isInside, isRegularFile, statOf } from '../../host/files/files.ts';
import { foldersAbove, followed } from '../../host/files/links.ts';
import { formatConfig, withoutCredentials } from '../../host/git/access/config.ts';
import { commonDirOf, gitDirOf, readSettingsFile, repositoryAround } from '../../host/git/access/find.ts';
import { type GitGuard, guardGit, readOnlyPaths, undoGitChanges } from '../../host/git/access/guard.ts';
import { ignoreRules, markHidden, unmarkHidden } from '../../host/git/access/hidden-files.ts';
import { isPartOf, NO_MOUNTS, openGitDirs, showTracked } from '../../host/git/access/mounts.ts';
import { type GitUser, userConfigs } from '../../host/git/access/settings-paths.ts';
import { userSettings } from '../../host/git/access/user-settings.ts';
import type { Setting } from '../../host/git/settings.ts';
import { arrangeMounts, existing, type Layout, type Mount } from '../../host/sandbox/layout/mounts.ts';
import type { Job } from '../attempt/job.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import type { Runtime } from '../runtime.ts';

/** What came of undoing an attempt's changes to git's hooks and settings. With a `fault`, some may remain. */
export interface GitOutcome {
  concerns: string[];
  fault: string | undefined;
}

/** What must be put right when an attempt has ended. It is on disk, so that the next owner can do that after a crash. */
interface Pending {
  guard: GitGuard;
  /** A temporary folder with the git settings that the sandbox shows. */
  folder: string;
  /** A stored run may have none, or a single object. */
  marked?: Marked | Marked[];
}

type Marked = { top: string; paths: string[] };

/**
 * Adds to the layout of a step that is confined as an agent what its own git needs, and takes git's hooks and settings
 * out of its reach. `closeGit` must follow, with the same file.
 */
export async function openGit(
  run: ActiveRun,
  step: TaskStep,
  job: Job,
  given: Layout,
  pendingFile: string,
): Promise<{ layout: Layout; env: Record<string, string> }> {
  const { HOME: home = homedir(), XDG_CONFIG_HOME } = run.runtime.environment;
  const user = { home, configHome: XDG_CONFIG_HOME || join(home, '.config') };
  const cwd = followed(job.cwd);
  const granted = writableIn(given);
  const isWorkdir = step.workdir && granted.some((root) => isInside(root, cwd));
  const [top, own] = await Promise.all([
    isWorkdir ? repositoryOf(run.runtime, cwd, home) : undefined,
    userSettings(user, cwd),
  ]);
  const opened = await withRepositories(given, top, granted, run.runtime.project.root);
  const guard = await guardGit(writableIn(opened), top, user);

  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-git-')));
  mkdirSync(dirname(pendingFile), { recursive: true });
  const marked: Marked[] = [];
  const record = (): void => writeFileSync(pendingFile, JSON.stringify({ guard, folder, marked }), { mode: 0o600 });
  record();
  const layout = merge(opened, {
    visible: [folder],
    readOnly: readOnlyPaths(guard, top),
    replaced: guard.dotGits.flatMap((dotGit, index) => withoutTokens(given, dotGit, join(folder, `config-${index}`))),
  });

  // An agent can also commit in a repository that is not its `workdir`, where a masked copy must not pass for a change.
  const tops = new Set([
    ...(top ? [top] : []),
    ...(given.replaced ?? []).flatMap(({ path }) => writableTop(path, granted)),
  ]);
  const mounts = tops.size > 0 || userConfigs(user).some(statOf) ? arrangeMounts('agent', layout) : [];
  const isShown = shownBy(mounts);
  const allCovers = mounts.flatMap(({ path, as }) => (as !== 'fixed' && as !== 'link' && !isShown(path) ? [path] : []));
  let ignored = `${own.ignored}\n`;
  for (const repository of tops) {
    const covers = allCovers.filter((path) => foldersAbove(path).includes(repository));
    const remember = (paths: string[]): void => {
      marked.push({ top: repository, paths });
      record();
    };
    // An index that is locked or unreadable stops the agent's git too, which then says why.
    if (covers.length > 0) await markHidden(repository, covers, (path) => !isShown(path), remember).catch(() => {});
    // To ignore a folder around the work folder would be to ignore the agent's new files.
    const unwanted = [...covers, followed(run.runtime.project.dataDir)].filter(
      (path) => isInside(repository, path) && !isInside(path, cwd),
    );
    ignored += ignoreRules(repository, unwanted);
  }
  const env: Record<string, string> = { GIT_CONFIG_GLOBAL: writeConfig(folder, user, own.settings, ignored, isShown) };
  // An emptied folder on the way up to the repository is another file system, where git would stop looking.
  if (top) env.GIT_DISCOVERY_ACROSS_FILESYSTEM = '1';
  return { layout, env };
}

/** Undoes what an attempt did to git's hooks and settings, by the file that `openGit` left. */
export async function closeGit(runtime: Runtime, file: string): Promise<GitOutcome> {
  const { guard, folder, marked } = JSON.parse(readFileSync(file, 'utf8')) as Pending;
  const named = (paths: string[]): string => list(paths.map((path) => runtime.project.shorten(path)));
  const { undone, unchecked } = await undoGitChanges(guard);
  const concerns: string[] = [];
  if (undone.length > 0)
    concerns.push(
      `Git's hooks and settings are not an agent's to write, so what changed during this step was renamed to end in ".undone": ${named(undone)}.`,
    );
  for (const { top, paths } of [marked ?? []].flat())
    await unmarkHidden(top, paths).catch((error) =>
      concerns.push(
        `Git still passes over ${named(paths)}. Run "git update-index --no-skip-worktree" on them. ${messageOf(error)}`,
      ),
    );
  for (const path of [folder, file]) rmSync(path, { recursive: true, force: true });
  const fault = `It left something that could not be checked for git hooks. Remove it before you run git there: ${named(unchecked)}.`;
  return { concerns, fault: unchecked.length > 0 ? fault : undefined };
}

/** The top of the repository that a work folder is part of. */
async function repositoryOf({ project }: Runtime, cwd: string, home: string): Promise<string | undefined> {
  const top = repositoryAround(project, cwd, home);
  return top && (top === cwd || (await isPartOf(top, cwd))) ? top : undefined;
}

async function withRepositories(
  given: Layout,
  top: string | undefined,
  granted: string[],
  root: string,
): Promise<Layout> {
  const isWritable = (path: string): boolean => granted.some((folder) => isInside(folder, path));
  const tops = new Set([...(top ? [top] : []), ...granted.filter((folder) => statOf(join(folder, '.git')))]);
  const openings = await Promise.all([
    ...[...tops].map(openGitDirs),
    top && !isWritable(top)
      ? showTracked(top, shownBy(arrangeMounts('agent', given))).catch(() => NO_MOUNTS)
      : NO_MOUNTS,
  ]);
  // The project's folder is emptied for an agent, which would undo the showing of a repository whose top it is.
  const shown = openings.flatMap(({ visible }) => visible);
  const emptied = (given.emptied ?? []).filter((folder) => !shown.includes(folder));
  // The guarded files there stay unseen. As blanks they are marked for git, and do not look deleted.
  const blanked = existing(given.readOnly ?? []).filter(
    (path) => shown.includes(dirname(path)) && dirname(path) === root && isRegularFile(path),
  );
  return openings.reduce<Layout>(merge, merge({ ...given, emptied }, { blanked }));
}

/** Shows a copy in place of a repository's config file, if that has a token in it. */
function withoutTokens(given: Layout, dotGit: string, copy: string): NonNullable<Layout['replaced']> {
  const path = join(commonDirOf(gitDirOf(dotGit)), 'config');
  const shown = given.replaced?.find((it) => it.path === path)?.from ?? path;
  const bytes = readSettingsFile(shown, 'latin1');
  if (withoutCredentials(bytes) === bytes) return [];
  writeFileSync(copy, withoutCredentials(bytes), 'latin1');
  return [{ path, from: copy }];
}

function writeConfig(
  folder: string,
  user: GitUser,
  own: Setting[],
  ignored: string,
  isShown: (path: string) => boolean,
): string {
  const [config, ignore] = [join(folder, 'config'), join(folder, 'ignore')];
  const granted = existing(userConfigs(user)).filter(isShown);
  const settings: Setting[] = [
    ...own,
    ...granted.map((path): Setting => ['include.path', path]),
    ['core.excludesFile', ignore],
    // Tidying up writes in `info`, and would go on in the background when the step ends.
    ['gc.auto', '0'],
    ['maintenance.auto', 'false'],
  ];
  writeFileSync(ignore, ignored);
  writeFileSync(config, formatConfig(settings));
  return config;
}

/** The top of the repository that a file is in, if that is within one of some writable folders. */
function writableTop(path: string, granted: string[]): string[] {
  const top = foldersAbove(path).find((folder) => statOf(join(folder, '.git')));
  return top && !isInside(join(top, '.git'), path) && granted.some((root) => isInside(root, top)) ? [top] : [];
}

function writableIn({ writable = [] }: Layout): string[] {
  return [...new Set(existing(writable))];
}

/** Whether a sandbox shows the host's own file at a real path. */
function shownBy(mounts: Mount[]): (path: string) => boolean {
  const byPath = new Map(mounts.filter(({ as }) => as !== 'fixed').map((mount) => [mount.path, mount]));
  return (path) => {
    const mount = [path, ...foldersAbove(path)].map((place) => byPath.get(place)).find(Boolean);
    return (mount?.as === 'writable' || mount?.as === 'read-only') && !mount.from;
  };
}

function merge(layout: Layout, more: Layout): Layout {
  const joined = Object.entries(more).map(([key, paths]) => [key, [...(layout[key as keyof Layout] ?? []), ...paths]]);
  return { ...layout, ...Object.fromEntries(joined) };
}
