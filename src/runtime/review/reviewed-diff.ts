import type { Content } from '../../core/decisions/decision.ts';
import { sha256 } from '../../core/hash.ts';
import { LIMITS } from '../../core/limits.ts';
import type { SideName } from '../../core/review/changed-file.ts';
import { type Section, type SplitDiff, splitDiff } from '../../core/review/split-diff.ts';
import type { Evidence } from '../../host/evidence/evidence.ts';
import { type FileVersion, notAsAsked, readVersions } from './file-versions.ts';
import { type ReviewedFile, readReviewed } from './reviewed-files.ts';

export interface ReviewedDiff extends SplitDiff {
  versionOf(section: Section, side: SideName): FileVersion | undefined;
}

/** Splits a file under review, if it is the diff of a git tree or a reviewed file that is a diff in git's form. */
export function reviewedDiff(evidence: Evidence, content: Content, file: ReviewedFile): ReviewedDiff | undefined {
  const { type, snapshot } = content;
  if (!snapshot || file.path === null || file.bytes === 0) return undefined;
  if (type !== 'git' && (!/\.(diff|patch)$/i.test(file.name) || file.bytes > LIMITS.readBytes)) return undefined;
  const bytes = readReviewed(file);
  const isAsAsked = sha256(bytes) === snapshot.hash;
  if (type === 'git' && !isAsAsked) throw notAsAsked(file.name);
  if (type !== 'git' && !(isAsAsked && bytes.indexOf('diff --git ') === 0)) return undefined;

  const byPath = new Map<string, NonNullable<ReturnType<typeof readVersions>>>();
  for (const saved of readVersions(evidence, content) ?? [])
    byPath.set(saved.path, [...(byPath.get(saved.path) ?? []), saved]);
  return {
    ...splitDiff(bytes),
    versionOf({ path, oldPath, ids }, side) {
      // A path has more than two versions if a commit differs from the disk, so the id in the diff picks the version.
      const id = ids[side];
      const candidates = byPath.get(side === 'before' ? oldPath : path) ?? [];
      const matches = candidates.filter((it) => (id ? it.id.startsWith(id) : it.role === side));
      return new Set(matches.map((it) => it.id)).size === 1 ? matches[0]?.file : undefined;
    },
  };
}
