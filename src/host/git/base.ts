import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { HeadMove } from '../../core/runs/git-events.ts';
import { statOf } from '../files/files.ts';
import { records } from './command.ts';
import { Conversion, type Rules } from './conversion.ts';
import { type Digests, Disk, type DiskFile } from './disk.ts';
import { FILE, isSame, LINK, type Place, Repository, SUBMODULE, type Version } from './repository.ts';
import { readSettings, type Settings } from './settings.ts';
import { type Activity, type StartingPoint, startingPoint } from './starting-point.ts';
import { type EarlierRun, findUnapproved } from './unapproved.ts';
import { joinIgnoreFiles, listFiles, listIgnoreFiles } from './untracked.ts';

const RECENT_COMMITS = 50;

export interface BaseFile extends Version {
  /**
   * How the unchanged file lay on disk, where git's settings made that differ from its blob. It has no id if the file
   * had been edited already, and is null outside a sparse checkout.
   */
  onDisk?: { mode: string; id: string | undefined } | null;
}

/**
 * A repository before a run changed it. It lists the commit's files itself, so that it still tells what has changed
 * once the commit has been pruned, replaced or forged.
 */
export interface Base extends Rules {
  commit: string | undefined;
  /** The folder that it covers, from the top of the repository. */
  prefix: string;
  files: [path: string, file: BaseFile][];
  /** Commits whose history is not the run's work. */
  earlier: string[];
  /** Every ignore rule that was in force, as one list. */
  ignored: string;
  inner: [path: string, base: Base][];
  digests: Digests;
  /** The commits of earlier runs for whose sake `commit` lies further back. */
  unapproved?: HeadMove[];
}

/** Records a repository as it stands, or as it stood before `activity` if the run may have changed it already. */
export function takeBase(place: Place, activity?: Activity, earlierRuns: EarlierRun[] = []): Promise<Base> {
  return Repository.use(place, async (repository) => {
    const start = startingPoint(repository, activity);
    if (!start.commit) return baseAt(repository, start, activity);
    const { moves, before } = await findUnapproved(repository, start.commit, earlierRuns);
    return { ...(await baseAt(repository, { ...start, commit: before }, activity)), unapproved: moves };
  });
}

export async function baseAt(repository: Repository, start: StartingPoint, activity?: Activity): Promise<Base> {
  const { isTrusted } = start;
  const commit = start.commit && (await repository.sizes([start.commit])).size > 0 ? start.commit : undefined;
  const [settings, committed] = await Promise.all([
    readSettings(repository, isTrusted ? 'all' : 'user'),
    repository.filesOf(commit),
  ]);
  const disk = new Disk(repository);
  const rules = { settings, attributeFiles: await committedTexts(repository, committed, '.gitattributes') };
  const ignoreFiles = isTrusted
    ? await ignoreFilesOnDisk(repository, disk, settings)
    : await committedTexts(repository, committed, '.gitignore');
  const ignored = settings.excludes + joinIgnoreFiles(ignoreFiles);
  const files = new Map<string, BaseFile>([...committed].filter(([path]) => repository.covers(path)));
  await noteFormsOnDisk(repository, disk, rules, files, isTrusted);

  const inner: Base['inner'] = [];
  const listed = isTrusted ? await listFiles(repository, ignored, false) : [];
  for (const path of innerRepositories(repository, disk, listed, isTrusted ? files : [])) {
    const base = await Repository.use(repository.inner(path), (nested) => {
      const own = startingPoint(nested, activity);
      const pinned = files.get(path)?.mode === SUBMODULE ? files.get(path)?.id : undefined;
      return baseAt(nested, { ...own, commit: pinned ?? own.commit }, activity);
    });
    inner.push([path, base]);
  }
  const earlier = await earlierCommits(repository, commit, isTrusted && !activity);
  return {
    ...rules,
    commit,
    prefix: repository.prefix,
    files: [...files],
    earlier,
    ignored,
    inner,
    digests: disk.digests,
  };
}

/** The repositories inside one: those among its listed files, and its submodules that are checked out. */
export function innerRepositories(
  repository: Repository,
  disk: Disk,
  listed: string[],
  entries: Iterable<[string, Version]>,
): string[] {
  const isCheckedOut = (path: string): boolean =>
    disk.stat(path)?.isDirectory() === true && existsSync(repository.onDisk(`${path}/.git`));
  const paths = [
    ...listed.flatMap((path) => (path.endsWith('/') ? [path.slice(0, -1)] : [])),
    ...[...entries].flatMap(([path, { mode }]) => (mode === SUBMODULE && isCheckedOut(path) ? [path] : [])),
  ];
  return [...new Set(paths)].sort();
}

/** Finds the files that differ from their blobs only as the settings say they should. */
async function noteFormsOnDisk(
  repository: Repository,
  disk: Disk,
  rules: Rules,
  files: Map<string, BaseFile>,
  isTrusted: boolean,
): Promise<void> {
  const index = isTrusted ? await repository.index() : undefined;
  const differing = new Map<string, DiskFile>();
  for (const [path, file] of files) {
    const found = await disk.file(path);
    if (found && !isSame(found, file)) differing.set(path, found);
    if (!found && index?.get(path)?.isSkipped) file.onDisk = null;
  }
  const edited = new Map([...differing].filter(([path, { id, mode }]) => mode !== LINK && id !== files.get(path)?.id));
  const conversion = await Conversion.of(repository, rules, [...edited.keys()]);
  const filtered = [...edited.keys()].filter((path) => conversion.isFiltered(path));
  const unchanged = index && filtered.length > 0 ? await unchangedSinceIndexed(repository, disk) : () => false;
  const vouched = new Map(filtered.filter(unchanged).map((path) => [path, index?.get(path)?.id]));
  const added = await conversion.addedIds(new Map([...edited].filter(([path]) => !vouched.has(path))));
  for (const [path, found] of differing) {
    const file = files.get(path) as BaseFile;
    const isClean = found.id === file.id || (vouched.get(path) ?? added.get(path)) === file.id;
    const mode = isModeIgnored(rules.settings, file, found) ? found.mode : file.mode;
    file.onDisk = { mode, id: isClean ? found.id : undefined };
  }
}

function isModeIgnored({ fileMode, symlinks }: Settings, file: Version, found: Version): boolean {
  return found.mode !== LINK && (file.mode === LINK ? !symlinks && found.mode === FILE : !fileMode);
}

/** Git's own test of whether a file is as it was last added or checked out. It spares running a filter. */
async function unchangedSinceIndexed(repository: Repository, disk: Disk): Promise<(path: string) => boolean> {
  const listed = await repository.real(['ls-files', '-z', '--debug']);
  const entry = /([^\0]+)\0 {2}ctime: (\d+):(\d+)\n.*\n.*\n.*\n {2}size: (\d+).*\n/g;
  const indexed = new Map(Array.from(listed.matchAll(entry), ([, path, ...numbers]) => [path, numbers.map(Number)]));
  const writtenAt = statOf(join(repository.gitDir, 'index'))?.mtimeMs ?? 0;
  return (path) => {
    const [seconds = 0, nanoseconds = 0, size] = indexed.get(path) ?? [];
    const stats = disk.stat(path);
    if (!stats || stats.size !== size || stats.ctimeMs >= writtenAt) return false;
    return Math.abs(stats.ctimeMs - seconds * 1000 - nanoseconds / 1e6) < 0.001;
  };
}

async function committedTexts(
  repository: Repository,
  committed: Map<string, Version>,
  name: string,
): Promise<[string, string][]> {
  const files = [...committed].filter(([path, { mode }]) => posix.basename(path) === name && mode !== LINK);
  const blobs = await repository.blobs(files.map(([, { id }]) => id));
  return files.map(([path, { id }]) => [path, blobs.get(id) ?? '']);
}

async function ignoreFilesOnDisk(repository: Repository, disk: Disk, settings: Settings): Promise<[string, string][]> {
  const names = records(repository.prefix, '/');
  const above = names.map((_, depth) => [...names.slice(0, depth), '.gitignore'].join('/'));
  const paths = [...above, ...(await listIgnoreFiles(repository, settings.excludes))];
  return paths.filter((path) => disk.stat(path)?.isFile()).map((path) => [path, disk.bytes(path)]);
}

/** Several of the commit's ancestors are named, in case the run rewrites and prunes the latest. */
async function earlierCommits(
  repository: Repository,
  commit: string | undefined,
  withRemotes: boolean,
): Promise<string[]> {
  if (!commit) return [];
  const [recent, remote] = await Promise.all([
    repository.real(['rev-list', `--max-count=${RECENT_COMMITS}`, commit]),
    withRemotes ? repository.real(['rev-parse', '--remotes']) : '',
  ]);
  return [...new Set(records(recent + remote, '\n'))];
}
