import { join } from 'node:path';
import { StepError } from '../../../core/errors.ts';
import type { Base } from '../base/base.ts';
import { lines, quoted, records, toBytes, toText } from '../command.ts';
import { isSame, LINK, type Place, SUBMODULE, type Version } from '../repository.ts';
import { isUnchanged, type Seen } from '../review/changes.ts';
import { commentLines, type Difference, patchOf } from '../review/patch.ts';
import { type Review, reviewTree } from '../review/review.ts';
import { Conversion, lfsPointer } from '../work-tree/conversion.ts';
import type { DiskFile } from '../work-tree/disk.ts';
import { type WorkTree, walkTrees } from '../work-tree/work-tree.ts';
import { reviewedObjectsOf } from './layout.ts';
import { storeLfsFile } from './reviewed-objects.ts';
import { verifyObjects } from './verify.ts';

/** Versions by path. Null for a file that is removed. */
type Changes = Map<string, Version | null>;

/**
 * Reviews a checkout, and stores the tree that the diff describes. Every stored file is checked against the hash that
 * it had when it was shown, so a file that changes meanwhile cannot get into the tree unseen.
 */
export async function reviewCheckout(place: Place, base: Base): Promise<Review & { tree: string }> {
  const notes: string[] = [];
  let id = '';
  let byFilters = '';
  const review = await reviewTree(place, base, undefined, async (tree, seen) => {
    const changes = changesIn(tree, seen);
    for (const path of [...tree.newlyIgnored].filter((name) => seen.files.has(tree.path + name)))
      notes.push(`Left out of the commit, because a new rule ignores it: ${nameOf(tree, path)}`);
    for (const [path, version] of changes)
      if (version?.mode === SUBMODULE) notes.push(`The submodule ${nameOf(tree, path)} moves to commit ${version.id}.`);
    if (tree.path) return requireCommitted(tree, changes);
    const { blobs, filtered } = await blobsOf(tree, base, changes);
    id = await storeTree(tree, base, changes, blobs);
    // A filter can put anything into the commit, so what it does is shown too.
    if (filtered.length > 0)
      byFilters =
        commentLines(["Git's filters change these files on their way into the commit:"]) +
        (await patchOf(tree.repository, '', filtered));
  });
  const diff = Buffer.concat([
    Buffer.from(commentLines(notes), 'latin1'),
    review.diff,
    Buffer.from(byFilters, 'latin1'),
  ]);
  return { ...review, tree: id, diff };
}

/** Whether a commit of a checkout's files would differ from its base. */
export async function hasChanged(place: Place, base: Base): Promise<boolean> {
  let changed = false;
  await walkTrees(place, base, {}, async ({ files, baseFiles, inner, newlyIgnored }) => {
    const differs = (path: string): boolean =>
      inner.has(path)
        ? inner.get(path) !== baseFiles.get(path)?.id
        : !newlyIgnored.has(path) && !isUnchanged(baseFiles.get(path), files.get(path));
    changed ||= [...baseFiles.keys(), ...files.keys(), ...inner.keys()].some(differs);
  });
  return changed;
}

function changesIn(tree: WorkTree, seen: Seen): Changes {
  const { files, baseFiles, index, inner, newlyIgnored } = tree;
  const changes: Changes = new Map();
  for (const path of [...baseFiles.keys(), ...files.keys()]) {
    const version = seen.files.get(tree.path + path);
    if (version !== undefined && !newlyIgnored.has(path)) changes.set(path, version);
  }
  for (const [path, id] of inner) {
    if (!id || ![index, baseFiles].some((entries) => entries.get(path)?.mode === SUBMODULE)) {
      throw new StepError(
        `${nameOf(tree, path)} is a repository inside the checkout, so a commit cannot contain its files. Remove its .git, ignore it, or add it as a submodule.`,
      );
    }
    if (id !== baseFiles.get(path)?.id) changes.set(path, { mode: SUBMODULE, id });
  }
  return changes;
}

/** A tree names only a submodule's commit, so that commit must have exactly the files that were shown. */
async function requireCommitted(tree: WorkTree, changes: Changes): Promise<void> {
  const { repository, baseFiles } = tree;
  if (repository.head !== tree.base?.commit) await verifyObjects(repository.top);
  const committed = await repository.filesOf(repository.head);
  const shown = (path: string): Version | undefined =>
    changes.has(path) ? (changes.get(path) ?? undefined) : baseFiles.get(path);
  const path = [...committed.keys(), ...baseFiles.keys(), ...changes.keys()].find(
    (it) => !isSame(committed.get(it), shown(it)),
  );
  if (path === undefined) return;
  throw new StepError(
    `${nameOf(tree, path)} has changed inside a submodule, and is not committed there. Commit or undo it in the submodule before the checkpoint, or give that repository a checkout of its own.`,
  );
}

async function storeTree(tree: WorkTree, base: Base, changes: Changes, blobs: Blob[]): Promise<string> {
  const { repository } = tree;
  // The checkout's own objects are left out, because a step may have forged them.
  const env = {
    GIT_OBJECT_DIRECTORY: reviewedObjectsOf(repository.place.folder),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: '',
    GIT_INDEX_FILE: join(repository.scratchDir, 'reviewed-index'),
  };
  const git = (args: string[], input = ''): Promise<string> =>
    repository.scratch(['-c', 'core.fsync=objects', ...args], { env, input });

  const sources = lines(blobs.map(({ source }) => quoted(source)));
  const ids = records(await git(['hash-object', '-w', '--no-filters', '--stdin-paths'], sources), '\n');
  const entries = new Map(changes);
  for (const [at, { path, version }] of blobs.entries()) {
    if (ids[at] !== version.id) throw changedMeanwhile(tree, path);
    entries.set(path, version);
  }

  if (base.commit) await git(['read-tree', base.commit]);
  // Removals go first, so that a file can take the place of a folder.
  const ordered = [...entries].sort(([, a], [, b]) => Number(a !== null) - Number(b !== null));
  const line = ([path, version]: [string, Version | null]): string =>
    `${version?.mode ?? 0} ${version?.id ?? repository.idOf('').replace(/./g, '0')}\t${path}`;
  await git(['update-index', '-z', '--index-info'], lines(ordered.map(line), '\0'));
  // Git skips a path that it considers unsafe, such as one named like `.git`, with no more than a warning.
  const listed = new Set(records(await git(['ls-files', '-z'])));
  const skipped = ordered.find(([path, version]) => version && !listed.has(path));
  if (skipped) throw new StepError(`Git cannot commit a file named ${nameOf(tree, skipped[0])}. Rename or remove it.`);
  return (await git(['write-tree'])).trim();
}

interface Blob {
  path: string;
  version: Version;
  /** The file that has the blob's bytes. */
  source: string;
}

/** The changed files as `git add` stores them. That is how the diff shows them too, except for those in `filtered`. */
async function blobsOf(
  tree: WorkTree,
  base: Base,
  changes: Changes,
): Promise<{ blobs: Blob[]; filtered: Difference[] }> {
  const { repository, disk, files, baseFiles } = tree;
  const changed = [...changes].flatMap(([path, version]) =>
    version && version.mode !== SUBMODULE ? [{ path, ...version }] : [],
  );
  const conversion = await Conversion.of(
    repository,
    base,
    changed.map(({ path }) => path),
  );
  const blobs: Blob[] = [];
  const filtered: Difference[] = [];
  for (const { path, mode, id } of changed) {
    const file = files.get(path) as DiskFile;
    const add = (bytes: string): void => {
      const source = toBytes(repository.write(`blob-${blobs.length}`, bytes));
      blobs.push({ path, source, version: { mode, id: repository.idOf(bytes) } });
    };
    const read = (): string => {
      const bytes = disk.bytes(path);
      if (repository.idOf(bytes) !== file.id) throw changedMeanwhile(tree, path);
      return bytes;
    };

    if (file.mode === LINK) add(read());
    else if (conversion.isLfs(path)) {
      if (!(await storeLfsFile(repository.place.folder, repository.onDisk(path), file.sha256)))
        throw changedMeanwhile(tree, path);
      add(lfsPointer(file));
    } else if (conversion.isFiltered(path)) {
      const shown = read();
      const stored = await conversion.cleaned(path, shown);
      if (stored === undefined)
        throw new StepError(
          `The git filter of ${nameOf(tree, path)} failed. It runs in a sandbox, with no network and a read-only tree. Review the folder with { git: PATH }, and commit in a script.`,
        );
      if (stored !== shown) filtered.push({ path, before: { mode, bytes: shown }, after: { mode, bytes: stored } });
      add(stored);
    } else if (id === file.id) blobs.push({ path, source: path, version: { mode, id } });
    else {
      // Git leaves the line ends of a file alone if it is stored with CRLF already.
      const before = await repository.blobs([baseFiles.get(path)?.id ?? []].flat());
      const isVerbatim = [...before.values()].some((bytes) => bytes.includes('\r\n'));
      add(isVerbatim ? read() : ((await conversion.normalised(new Map([[path, read()]]))).get(path) as string));
    }
  }
  return { blobs, filtered };
}

function changedMeanwhile(tree: WorkTree, path: string): StepError {
  return new StepError(`${nameOf(tree, path)} changed while it was being read for review. Retry the run.`);
}

function nameOf(tree: WorkTree, path: string): string {
  return JSON.stringify(toText(tree.path + path));
}
