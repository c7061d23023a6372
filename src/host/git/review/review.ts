import { sha256 } from '../../../core/hash.ts';
import type { Base } from '../base/base.ts';
import type { Place } from '../repository.ts';
import type { Digests } from '../work-tree/disk.ts';
import type { WorkTree } from '../work-tree/work-tree.ts';
import { walkTrees } from '../work-tree/work-tree.ts';
import { type ComparedVersion, describeChanges, matchesBase, type Seen, type SeenFile } from './changes.ts';
import { readStoredChanges, tokenOf } from './stored-changes.ts';

/** What a review showed, in the form in which it is stored. See `Seen`. */
export interface Shown {
  tokens: string[];
  files: [string, SeenFile | null][];
  digests: Digests;
}

export interface Review {
  /** The hash of the files on disk. */
  hash: string;
  diff: Buffer;
  shown: Shown;
  compared: ComparedVersion[];
}

/**
 * The change since a base. What an `approved` review showed, and has been committed since, is left out. `afterEach` is
 * called for the repository and each one inside it, once its changes are in `seen`.
 */
export async function reviewTree(
  place: Place,
  base: Base,
  approved?: Shown,
  afterEach?: (tree: WorkTree, seen: Seen) => Promise<void>,
): Promise<Review> {
  const before: Seen = { tokens: new Set(approved?.tokens), files: new Map(approved?.files) };
  const seen: Seen = { tokens: new Set(approved?.tokens), files: new Map() };
  const digests: Digests = {};
  const compared: ComparedVersion[] = [];
  let diff = '';
  const hash = await walkTrees(place, base, approved?.digests ?? {}, async (tree) => {
    diff += await describeChanges(tree, tree.base ?? base, before, seen, compared);
    Object.assign(digests, tree.disk.digests);
    await afterEach?.(tree, seen);
  });
  return {
    hash,
    compared,
    diff: Buffer.from(diff, 'latin1'),
    shown: { tokens: [...seen.tokens], files: [...seen.files], digests },
  };
}

/**
 * Returns the review's own hash if the files are unchanged and nothing that it did not show is staged or committed.
 * Otherwise it returns a different hash.
 */
export async function hashSinceReview(place: Place, base: Base, shown: Shown): Promise<string> {
  const tokens = new Set(shown.tokens);
  const unseen: string[] = [];
  const hash = await walkTrees(place, base, shown.digests, async (tree) => {
    const { versions, warnings } = await readStoredChanges(tree);
    const stored = [
      ...versions.map(({ path, version }) => tokenOf(tree, path, version)),
      ...warnings.map((warning) => tokenOf(tree, warning)),
    ];
    for (const token of stored) if (!tokens.has(token)) unseen.push(token);
  });
  return unseen.length === 0 ? hash : sha256([hash, ...unseen].join());
}

/** The hash that a review from this base would have. With no base, it leaves out whatever git now ignores. */
export function hashOfFiles(place: Place, base: Base | undefined): Promise<string> {
  return walkTrees(place, base, {}, async () => {});
}

/** The hash of a tree's files, if nothing in it differs from its base. */
export async function hashIfUnchanged(place: Place, base: Base): Promise<string | undefined> {
  let isUnchanged = true;
  const hash = await walkTrees(place, base, {}, async (tree) => {
    isUnchanged &&= await matchesBase(tree);
  });
  return isUnchanged ? hash : undefined;
}
