import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { HeadMove } from '../../../core/runs/git-events.ts';
import { statOf } from '../../files/files.ts';
import { records } from '../command.ts';
import { FILE, isSame, LINK, type Place, Repository, SUBMODULE, type Version } from '../repository.ts';
import { readSettings, type Settings } from '../settings.ts';
import { Conversion, type Rules } from '../work-tree/conversion.ts';
import { type Digests, Disk, type DiskFile } from '../work-tree/disk.ts';
import { joinIgnoreFiles, listFiles, listIgnoreFiles } from '../work-tree/list-files.ts';
import { type Activity, type StartingPoint, startingPoint } from './starting-point.ts';
import { type EarlierRun, findUnapproved } from './unapproved.ts';

const RECENT_COMMITS = 50;

export interface BaseFile extends Version {
  /**
   * The unchanged file's mode and id on disk, if git's settings made them differ from its blob's. The id is missing if
   * the file had already been edited. Null if the file is outside a sparse checkout.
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
  /**
   * The unapproved commits of earlier runs. `commit` has been moved back to before them, so that the diff shows them.
   */
  unapproved?: HeadMove[];
}

/**
 * Records a repository as it is now. With `activity`, the run may have changed it already, so its earlier state is
 * recorded.
 */
export function takeBase(place: Place, activity?: Activity, earlierRuns: EarlierRun[] = []): Promise<Base> {
  return Repository.use(place, async (repository) => {
    const start = startingPoint(repository, activity);
    if (!start.commit) return baseAt(repository, start, activity);
    const { moves, before } = await findUnapproved(repository, start.commit, earlierRuns);
    return { ...(await baseAt(repository, { ...start, commit: before }, activity)), unapproved: moves };
  });
}

/** Records a repository that has just been checked out. Its files are read only if git may have converted them. */
export function takeFreshBase(place: Place): Promise<Base> {
  return Repository.use(place, (repository) =>
    baseAt(repository, { commit: repository.head, isTrusted: true, isFresh: true }),
  );
}

export async function baseAt(repository: Repository, start: StartingPoint, activity?: Activity): Promise<Base> {
  const { isTrusted, isFresh } = start;
  const commit = start.commit && (await repository.sizes([start.commit])).size > 0 ? start.commit : undefined;
  const [settings, committed, earlier] = await Promise.all([
    readSettings(repository, isTrusted ? 'all' : 'user'),
    repository.filesOf(commit),
    earlierCommits(repository, commit, isTrusted && !activity),
  ]);
  const disk = new Disk(repository);
  const rules = { settings, attributeFiles: await committedTexts(repository, committed, '.gitattributes') };
  const ignoreFiles =
    isTrusted && !isFresh
      ? await ignoreFilesOnDisk(repository, disk, settings)
      : await committedTexts(repository, committed, '.gitignore');
  const ignored = settings.excludes + joinIgnoreFiles(ignoreFiles);
  const files = new Map<string, BaseFile>([...committed].filter(([path]) => repository.covers(path)));
  if (!isFresh || mayConvert(rules)) await recordFormsOnDisk(repository, disk, rules, files, isTrusted);

  const inner: Base['inner'] = [];
  const listed = isTrusted && !isFresh ? await listFiles(repository, ignored, false) : [];
  for (const path of innerRepositories(repository, disk, listed, isTrusted ? files : [])) {
    const base = await Repository.use(repository.inner(path), (nested) => {
      const own = startingPoint(nested, activity);
      const pinned = files.get(path)?.mode === SUBMODULE ? files.get(path)?.id : undefined;
      return baseAt(nested, { ...own, commit: pinned ?? own.commit }, activity);
    });
    inner.push([path, base]);
  }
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

/**
 * Sets `onDisk` for each file that differs from its blob, noting whether git's settings alone explain the difference.
 */
async function recordFormsOnDisk(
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
  const indexedIds = new Map(filtered.filter(unchanged).map((path) => [path, index?.get(path)?.id]));
  const added = await conversion.addedIds(new Map([...edited].filter(([path]) => !indexedIds.has(path))));
  for (const [path, found] of differing) {
    const file = files.get(path) as BaseFile;
    const isClean = found.id === file.id || (indexedIds.get(path) ?? added.get(path)) === file.id;
    const mode = isModeIgnored(rules.settings, file, found) ? found.mode : file.mode;
    file.onDisk = { mode, id: isClean ? found.id : undefined };
  }
}

function mayConvert({ settings, attributeFiles }: Rules): boolean {
  const { autocrlf, fileMode, symlinks, userAttributes, localAttributes } = settings;
  const attributes = [userAttributes, localAttributes, ...attributeFiles.map(([, text]) => text)].join('\n');
  return autocrlf || !fileMode || !symlinks || /eol=crlf|filter=|ident|encoding=/.test(attributes);
}

function isModeIgnored({ fileMode, symlinks }: Settings, file: Version, found: Version): boolean {
  return found.mode !== LINK && (file.mode === LINK ? !symlinks && found.mode === FILE : !fileMode);
}

/** Git's own test, by size and change time, of whether a file is unchanged since it was indexed. It needs no filter. */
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
  const files = [...committed].filter(
    ([path, { mode }]) => (path === name || path.endsWith(`/${name}`)) && mode !== LINK,
  );
  const blobs = await repository.blobs(files.map(([, { id }]) => id));
  return files.map(([path, { id }]) => [path, blobs.get(id) ?? '']);
}

async function ignoreFilesOnDisk(repository: Repository, disk: Disk, settings: Settings): Promise<[string, string][]> {
  const names = records(repository.prefix, '/');
  const above = names.map((_, depth) => [...names.slice(0, depth), '.gitignore'].join('/'));
  const paths = [...above, ...(await listIgnoreFiles(repository, settings.excludes))];
  return paths.filter((path) => disk.stat(path)?.isFile()).map((path) => [path, disk.bytes(path)]);
}

/**
 * The commits that are not the run's work. Several ancestors are listed, in case the run rewrites and prunes the
 * latest.
 */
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
