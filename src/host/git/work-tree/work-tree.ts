import { createHash } from 'node:crypto';
import { type Base, type BaseFile, baseAt, innerRepositories } from '../base/base.ts';
import { toText, unreadable } from '../command.ts';
import { type IndexEntry, type Place, Repository, SUBMODULE, type Version } from '../repository.ts';
import { readSettings, type Settings } from '../settings.ts';
import { isCacheFile } from './caches.ts';
import { type Digests, Disk, type DiskFile } from './disk.ts';
import { listFiles } from './list-files.ts';

/** One repository's files as they now are. */
export interface WorkTree {
  repository: Repository;
  /** Where it lies in the outermost repository, with a final slash. Empty for that one. */
  path: string;
  disk: Disk;
  base: Base | undefined;
  baseFiles: Map<string, BaseFile>;
  settings: Settings;
  index: Map<string, IndexEntry>;
  /**
   * The files on disk. Those outside a sparse checkout, and submodules that are not checked out, come from the index.
   */
  files: Map<string, DiskFile | Version>;
  /** The untracked files that only a rule newer than the base ignores. */
  newlyIgnored: Set<string>;
  /**
   * The newly ignored files that are a tool's cache. They are not in `files` or `newlyIgnored`, so running tests is no
   * change.
   */
  caches: Set<string>;
  /** The commit that each repository inside it is at. */
  inner: Map<string, string | undefined>;
}

/**
 * Visits a repository and those nested in it, and hashes all their files. Staging or committing does not change the
 * hash.
 */
export async function walkTrees(
  place: Place,
  base: Base | undefined,
  known: Digests,
  visit: (tree: WorkTree) => Promise<void>,
): Promise<string> {
  const hash = createHash('sha256');
  const walk = async (repository: Repository, path: string, own: Base | undefined): Promise<void> => {
    const tree = await readTree(repository, path, own, known);
    await visit(tree);
    for (const [name, file] of tree.files)
      hash.update(`${file.mode} ${'sha256' in file ? file.sha256 : file.id} ${path}${name}\0`, 'latin1');
    for (const name of tree.inner.keys()) {
      await Repository.use(repository.inner(name), async (nested) => {
        if (nested.prefix) throw unreadable(nested.place.folder, 'its .git is not a repository');
        await walk(nested, `${path}${name}/`, own && (await innerBase(tree, name, nested)));
      });
    }
  };
  await Repository.use(place, async (repository) => {
    // If a repository has been made or removed between the folder and the old top, the base's paths no longer apply.
    const isLost = base && !repository.prefix.startsWith(base.prefix);
    await walk(repository, '', isLost ? await baseAt(repository, { commit: undefined, isTrusted: false }) : base);
  });
  return hash.digest('hex');
}

/** A repository that appeared during the run starts from the commit that the base pins it to, or else from nothing. */
async function innerBase({ base, baseFiles }: WorkTree, name: string, nested: Repository): Promise<Base> {
  const pinned = baseFiles.get(name);
  const commit = pinned?.mode === SUBMODULE ? pinned.id : undefined;
  return base?.inner.find(([path]) => path === name)?.[1] ?? baseAt(nested, { commit, isTrusted: false });
}

async function readTree(
  repository: Repository,
  path: string,
  base: Base | undefined,
  known: Digests,
): Promise<WorkTree> {
  const disk = new Disk(repository, { ...base?.digests, ...known });
  const baseFiles = new Map(base?.files.filter(([name]) => repository.covers(name)));
  const [settings, index] = await Promise.all([readSettings(repository, 'all'), repository.index()]);
  const listedNow = await listFiles(repository, settings.excludes, true);
  const listedThen = base ? await listFiles(repository, base.ignored, false) : [];
  const counted = new Set([...listedNow, ...index.keys(), ...baseFiles.keys()]);
  if (counted.size === 0) await refuseIfIgnored(repository, settings);

  const inner: WorkTree['inner'] = new Map();
  for (const name of innerRepositories(repository, disk, [...listedNow, ...listedThen], [...index, ...baseFiles]))
    inner.set(name, await Repository.use(repository.inner(name), async ({ head }) => head));
  const ignoredSince = listedThen.filter((name) => !counted.has(name));
  const caches = new Set(ignoredSince.filter((name) => isCacheFile(name) && disk.stat(name)?.isFile()));
  const newlyIgnored = new Set(ignoredSince.filter((name) => !caches.has(name)));
  const files: WorkTree['files'] = new Map();
  for (const name of [...new Set([...counted, ...newlyIgnored])].sort()) {
    if (name.endsWith('/') || inner.has(name)) continue;
    const entry = index.get(name);
    // The skip-worktree flag alone is not trusted, since a step could set it on a file that it has deleted.
    const isLeftOut = entry?.isSkipped && (!baseFiles.has(name) || baseFiles.get(name)?.onDisk === null);
    const file = (await disk.file(name)) ?? (isLeftOut || entry?.mode === SUBMODULE ? entry : undefined);
    if (file) files.set(name, file);
  }
  return { repository, path, disk, base, baseFiles, settings, index, files, newlyIgnored, caches, inner };
}

async function refuseIfIgnored(repository: Repository, { excludes }: Settings): Promise<void> {
  const { prefix, place, top } = repository;
  if (!prefix) return;
  const check = ['-c', `core.excludesFile=${repository.write('exclude', excludes)}`, 'check-ignore', toText(prefix)];
  if (await repository.scratch(check).then(Boolean, () => false))
    throw unreadable(place.folder, `the repository at ${top} ignores it`);
}
