import type { Content } from '../../core/decisions/decision.ts';
import { CountersignError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Masker } from '../../core/masking/mask.ts';
import type { SideName } from '../../core/review/changed-file.ts';
import type { EvidenceRef } from '../../core/runs/run-events.ts';
import type { Evidence } from '../../host/evidence/evidence.ts';
import { isRegularFile, readRange } from '../../host/files/files.ts';
import type { ComparedVersion } from '../../host/git/review/changes.ts';

/** One side of one file of a git review. `copy` says where its bytes are, unless there was no room for them. */
export interface SavedVersion extends Omit<ComparedVersion, 'bytes'> {
  copy?: { offset: number; bytes: number; hash: string };
}

/** A version of a file that can be compared or opened. */
export interface FileVersion {
  /** Equal for versions that are the same. */
  identity: string;
  mode: string;
  /** Undefined if there is no copy of it. */
  copy: { bytes: number; read(): Buffer } | undefined;
}

export type Sides = Partial<Record<SideName, FileVersion>>;

/**
 * Saves the versions that a diff was made from, so that a reviewer can open them whatever becomes of the tree. They go
 * into one file, since each file costs a sync. The smallest go first, so that a large one cannot take the others' room.
 */
export async function saveVersions(
  evidence: Evidence,
  folder: string,
  versions: ComparedVersion[],
  masker: Masker,
): Promise<{ index: EvidenceRef; copies?: EvidenceRef }> {
  const chunks: Buffer[] = [];
  let offset = 0;
  const saved = versions
    .toSorted((a, b) => a.bytes.length - b.bytes.length)
    .map(({ bytes, ...version }): SavedVersion => {
      const named = { ...version, path: masker.text(version.path) };
      if (offset + bytes.length > LIMITS.reviewedVersionsBytes) return named;
      const filter = masker.stream();
      const shown = Buffer.concat([filter.write(Buffer.from(bytes, 'latin1')), filter.end()]);
      chunks.push(shown);
      offset += shown.length;
      return { ...named, copy: { offset: offset - shown.length, bytes: shown.length, hash: sha256(shown) } };
    });
  const copies = await evidence.put(`${folder}/versions.bin`, chunks);
  const index = (await evidence.put(`${folder}/versions.json`, [JSON.stringify(saved)])) as EvidenceRef;
  return { index, ...(copies && { copies }) };
}

/** Undefined if none were saved, as in an older release, or if they have been pruned. */
export function readVersions(
  evidence: Evidence,
  content: Content,
): (SavedVersion & { file: FileVersion })[] | undefined {
  const { index, copies } = (content.type === 'git' && content.versions) || {};
  if (!index || !isRegularFile(evidence.path(index.path))) return undefined;
  const path = evidence.path(copies?.path ?? '');
  return (JSON.parse(evidence.readVerified(index)) as SavedVersion[]).map((saved) => {
    const { id, mode, copy } = saved;
    const read = ({ offset, bytes, hash }: NonNullable<typeof copy>): Buffer =>
      verified(saved.path, bytes > 0 && isRegularFile(path) ? readRange(path, offset, bytes) : Buffer.alloc(0), hash);
    return { ...saved, file: { identity: id, mode, copy: copy && { bytes: copy.bytes, read: () => read(copy) } } };
  });
}

export function verified(name: string, bytes: Buffer, hash: string): Buffer {
  if (sha256(bytes) === hash) return bytes;
  throw notAsAsked(name);
}

export function notAsAsked(name: string): CountersignError {
  return new CountersignError('not_found', `"${name}" is no longer as it was when the question was asked.`, {
    code: 'evidence_damaged',
    hint: 'Run "countersign audit" to see what is damaged.',
  });
}
