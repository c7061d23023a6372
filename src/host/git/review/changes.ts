import { count } from '../../../core/text/words.ts';
import type { Base, BaseFile } from '../base/base.ts';
import { toText } from '../command.ts';
import { FILE, LINK, SUBMODULE, type Version } from '../repository.ts';
import { Conversion, lfsPointer } from '../work-tree/conversion.ts';
import type { DiskFile } from '../work-tree/disk.ts';
import type { WorkTree } from '../work-tree/work-tree.ts';
import { commentLines, patchOf, type Side } from './patch.ts';
import { type Entry, Sides } from './sides.ts';
import { readStoredChanges, type StoredVersion, tokenOf } from './stored-changes.ts';

/**
 * If more files than this are newly ignored, as when a step installs packages, they are counted by folder, not shown.
 */
const MAX_NEWLY_IGNORED = 200;
/** After this many commits, the diff only names each commit's files. */
const MAX_COMMITS = 100;

type VersionsByCommit = Map<string | undefined, Map<string, BaseFile | undefined>>;

/** `bytesHash` is the SHA-256 of a regular file on disk, for checking it without git. */
export type SeenFile = BaseFile & { bytesHash?: string };

/** A version of a file that a diff compares. `stored` is one that a commit or the index has, and the disk does not. */
export interface ComparedVersion extends Side {
  /** From the outermost repository, as text. */
  path: string;
  role: 'before' | 'after' | 'stored';
  /** The id that the diff gives its bytes. */
  id: string;
}

/** What a review has shown to a person. Paths are relative to the outermost repository. */
export interface Seen {
  /**
   * A `tokenOf` for each warning, and for each version of a file that was shown, in every form that git may store it
   * in.
   */
  tokens: Set<string>;
  /** The files that differed from the base, as a commit would have them. Null for one that was removed. */
  files: Map<string, SeenFile | null>;
}

/**
 * The diff of one repository. What it shows is added to `seen`, and the versions that it compares to `compared`. It
 * leaves out `approved` changes that are now in git.
 */
export async function describeChanges(
  tree: WorkTree,
  base: Base,
  approved: Seen,
  seen: Seen,
  compared: ComparedVersion[],
): Promise<string> {
  const { files, baseFiles, inner, newlyIgnored, caches } = tree;
  const { versions, warnings } = await readStoredChanges(tree);
  const start = withApproved(tree, approved, versions);
  const counted = newlyIgnored.size > MAX_NEWLY_IGNORED ? newlyIgnored : new Set<string>();
  const isShown = (path: string): boolean => !inner.has(path) && !counted.has(path);
  const changedSince = (from: Map<string, BaseFile>): string[] =>
    [...new Set([...from.keys(), ...files.keys()])].filter(
      (path) => isShown(path) && !isUnchanged(from.get(path), files.get(path)),
    );
  const changed = changedSince(start);
  const involved = [...new Set([...changed, ...changedSince(baseFiles), ...versions.map(({ path }) => path)])];
  const conversion = await Conversion.of(tree.repository, base, involved);
  const sides = new Sides(tree, conversion);

  const before = await sides.of(entriesAt(changed, start));
  // Git leaves the line ends of a file alone if it is stored with CRLF already.
  const after = await sides.of(entriesAt(changed, files), (path) => before.get(path)?.bytes.includes('\r\n') === true);
  for (const [path, side] of after) side.mode = storedMode(base, start.get(path), side.mode);
  const patch = await compare(tree, changed, before, after);
  addVersions(compared, tree, 'before', before);
  addVersions(compared, tree, 'after', after);

  const onDisk = entriesAt(involved, files).filter((entry): entry is [string, DiskFile] => 'sha256' in entry[1]);
  const added = await conversion.addedIds(new Map(onDisk.filter(([, { mode }]) => mode !== LINK)));
  for (const path of involved.filter(isShown)) {
    const file = files.get(path);
    const stored = file && { mode: storedMode(base, baseFiles.get(path), file.mode), id: added.get(path) ?? file.id };
    for (const form of file && stored ? formsOf(tree, file, stored, after.get(path)) : [undefined])
      seen.tokens.add(tokenOf(tree, path, form));
    if (!isUnchanged(baseFiles.get(path), file))
      seen.files.set(tree.path + path, file && stored ? seenFile(file, stored) : null);
  }
  for (const warning of warnings) seen.tokens.add(tokenOf(tree, warning));
  const notes = commentLines([
    ...warnings,
    ...removedRepositories(tree, base),
    ...countByFolder(tree, counted, 'ignored by a rule that the run added'),
    ...countByFolder(tree, caches, "a tool's cache that git ignores"),
  ]);
  return (
    notes + patch + (await describeStoredChanges(tree, sides, unseenByCommit(tree, versions, seen.tokens), compared))
  );
}

function addVersions(
  compared: ComparedVersion[],
  tree: WorkTree,
  role: ComparedVersion['role'],
  sides: Map<string, Side>,
): void {
  for (const [path, side] of sides)
    compared.push({ ...side, role, path: toText(tree.path + path), id: tree.repository.idOf(side.bytes) });
}

function seenFile(file: DiskFile | Version, stored: Version): SeenFile {
  const onDisk = { mode: file.mode, id: file.id };
  return { ...stored, onDisk, ...('sha256' in file && file.mode !== LINK && { bytesHash: file.sha256 }) };
}

/** Describes how the staged and committed versions differ from the files on disk. */
async function describeStoredChanges(
  tree: WorkTree,
  sides: Sides,
  byCommit: VersionsByCommit,
  compared: ComparedVersion[],
): Promise<string> {
  const parts: string[] = [];
  for (const [commit, versions] of byCommit) {
    const paths = [...versions.keys()];
    const where = commit
      ? `Commit ${commit.slice(0, 12)}, which a push would carry,`
      : 'What is staged for the next commit';
    const stored = parts.length < MAX_COMMITS && (await sides.of(entriesAt(paths, versions)));
    const patch = stored && (await compare(tree, paths, await sides.of(entriesAt(paths, tree.files)), stored));
    // Only a binary file needs a copy here, since the diff says nothing about its content.
    if (stored)
      addVersions(compared, tree, 'stored', new Map([...stored].filter(([, { bytes }]) => bytes.includes('\0'))));
    const names = patch ? '' : ` ${paths.map((path) => nameOf(tree, path)).join(', ')}`;
    parts.push(commentLines([`${where} differs from the files on disk:${names}`]) + (patch || ''));
  }
  return parts.join('');
}

/** Whether a repository still matches its base: on disk, in the index and in its commits. */
export async function matchesBase(tree: WorkTree): Promise<boolean> {
  const { files, baseFiles, inner } = tree;
  const isSame = (path: string): boolean => inner.has(path) || isUnchanged(baseFiles.get(path), files.get(path));
  return [...baseFiles.keys(), ...files.keys()].every(isSame) && (await readStoredChanges(tree)).versions.length === 0;
}

export function isUnchanged(base: BaseFile | undefined, now: Version | undefined): boolean {
  if (!base || !now) return base === now;
  return [base.id, base.onDisk?.id].includes(now.id) && [base.mode, base.onDisk?.mode].includes(now.mode);
}

/**
 * The mode that a commit would give a file. If git's settings ignore modes, only a mode that changed on disk counts.
 */
function storedMode({ settings }: Base, base: BaseFile | undefined, mode: string): string {
  if (base) return base.onDisk?.mode === mode ? base.mode : mode;
  return settings.fileMode || mode === LINK || mode === SUBMODULE ? mode : FILE;
}

/** Every form in which `git add` might store a file, since the run may have added a `text` or an LFS attribute. */
function formsOf(
  { repository }: WorkTree,
  file: DiskFile | Version,
  stored: Version,
  side: Side | undefined,
): Version[] {
  const ids = [file.id, stored.id];
  if ('sha256' in file) ids.push(repository.idOf(lfsPointer(file)));
  if (side?.bytes.includes('\r\n')) ids.push(repository.idOf(side.bytes.replaceAll('\r\n', '\n')));
  return ids.flatMap((id) => [file.mode, stored.mode].map((mode) => ({ mode, id })));
}

/** The base's files, updated with the approved versions that are staged or committed on this branch. */
function withApproved(tree: WorkTree, { files }: Seen, storedVersions: StoredVersion[]): Map<string, BaseFile> {
  const { repository, path: within, inner } = tree;
  const isOwn = (path: string): boolean => ![...inner.keys()].some((name) => path.startsWith(`${name}/`));
  const own = [...files].flatMap(([path, file]) =>
    path.startsWith(within) ? [[path.slice(within.length), file] as const] : [],
  );
  const stored = new Set(storedVersions.map(({ path, version }) => `${version?.id} ${path}`));
  const start = new Map(tree.baseFiles);
  for (const [path, file] of own.filter(([name]) => isOwn(name) && repository.covers(name))) {
    if (!file) start.delete(path);
    else if (stored.has(`${file.id} ${path}`)) start.set(path, file);
  }
  return start;
}

/** Groups the versions that are not among `tokens` by the first place that has them, and adds them to `tokens`. */
function unseenByCommit(tree: WorkTree, versions: StoredVersion[], tokens: Set<string>): VersionsByCommit {
  const groups: VersionsByCommit = new Map();
  for (const { path, version, commit } of versions) {
    const token = tokenOf(tree, path, version);
    if (tokens.has(token)) continue;
    tokens.add(token);
    groups.set(commit, (groups.get(commit) ?? new Map()).set(path, version && { ...version, onDisk: null }));
  }
  return groups;
}

function compare(
  tree: WorkTree,
  paths: string[],
  before: Map<string, Side>,
  after: Map<string, Side>,
): Promise<string> {
  const differences = paths.map((path) => ({ path, before: before.get(path), after: after.get(path) }));
  return patchOf(tree.repository, tree.path, differences);
}

function entriesAt(paths: string[], versions: Map<string, Entry[1] | undefined>): Entry[] {
  return paths.flatMap((path): Entry[] => {
    const version = versions.get(path);
    return version ? [[path, version]] : [];
  });
}

function removedRepositories(tree: WorkTree, base: Base): string[] {
  const removed = base.inner.filter(([path]) => tree.repository.covers(path) && !tree.inner.has(path));
  return removed.map(([path]) => `The repository at ${nameOf(tree, path)} has been removed.`);
}

function countByFolder(tree: WorkTree, paths: Set<string>, reason: string): string[] {
  const counts = new Map<string, number>();
  for (const path of paths) {
    const folder = path.slice(0, path.indexOf('/', tree.repository.prefix.length) + 1) || path;
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  return [...counts].map(
    ([folder, files]) => `Not shown: ${count(files, 'new file')} at ${nameOf(tree, folder)}, ${reason}.`,
  );
}

function nameOf({ path: within }: WorkTree, path: string): string {
  return JSON.stringify(toText(within + path));
}
