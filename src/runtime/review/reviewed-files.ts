import { basename, join } from 'node:path';
import { type Content, isShownMasked } from '../../core/decisions/decision.ts';
import { STDOUT } from '../../core/runs/evidence.ts';
import { type Evidence, MASKED_FOLDER } from '../../host/evidence/evidence.ts';
import { STDOUT_CUTS } from '../../host/evidence/originals.ts';
import { currentHash, isRegularFile, readRange, statOf, walk } from '../../host/files/files.ts';
import { hashOf, MISSING } from '../decisions/content.ts';
import type { Runtime } from '../runtime.ts';

/** A file of evidence, with any secret masked, or a value that is not a file. */
export type ReviewedFile = { name: string; bytes: number; masked: boolean } & (
  | { path: string; value?: undefined }
  | { path: null; value: string }
);

/** What one item under review consists of, in the order in which it is shown. */
export function reviewedFiles(evidence: Evidence, content: Content): ReviewedFile[] {
  const masked = isShownMasked(content);
  const value = (name: string, text: string): ReviewedFile[] => [
    { name, path: null, bytes: Buffer.byteLength(text), value: text, masked },
  ];
  if (content.type !== 'step') {
    const { snapshot, hash, type, path } = content;
    const message = content.type === 'git' && content.draft ? value('commit message', content.draft.message) : [];
    if (snapshot) return [file(basename(snapshot.path), evidence.path(snapshot.path), masked), ...message];
    if (message.length > 0) return [...value('changes', '(no changes)'), ...message];
    return value(
      basename(path),
      hash === MISSING ? '(it is not there)' : type === 'git' ? '(no uncommitted changes)' : '(empty)',
    );
  }
  const { dir } = content;
  if (dir === undefined) return value('values', content.text ?? '');
  const output = evidence.outputDir({ dir });
  const names = statOf(output)?.isDirectory()
    ? [...walk(output)].filter(({ entry }) => entry.isFile()).map(({ path }) => path)
    : [];
  const stdout = evidence.path(dir, STDOUT);
  const isStdoutMasked = isRegularFile(evidence.path(dir, STDOUT_CUTS));
  return [
    ...(isRegularFile(stdout) ? [file(content.author ? 'reply' : 'stdout', stdout, isStdoutMasked)] : []),
    ...names.map((name) => {
      const copy = evidence.path(dir, MASKED_FOLDER, name);
      return isRegularFile(copy) ? file(name, copy, true) : file(name, join(output, name), false);
    }),
  ];
}

function file(name: string, path: string, masked: boolean): ReviewedFile {
  return { name, path, masked, bytes: (isRegularFile(path) && statOf(path)?.size) || 0 };
}

export function readReviewed(file: ReviewedFile, limit = file.bytes): Buffer {
  if (file.path === null) return Buffer.from(file.value).subarray(0, limit);
  return file.bytes > 0 ? readRange(file.path, 0, limit) : Buffer.alloc(0);
}

/** Whether the evidence of an item still has the bytes that its decision names. */
export async function isIntact(runtime: Runtime, content: Content): Promise<boolean> {
  const { snapshot } = content;
  if (snapshot) return (await currentHash(runtime.evidence.path(snapshot.path))) === snapshot.hash;
  return content.type !== 'step' || content.dir === undefined || (await hashOf(runtime, content)) === content.hash;
}
