import type { Content } from '../../core/decisions/decision.ts';
import { sha256 } from '../../core/hash.ts';
import { LIMITS } from '../../core/limits.ts';
import { splitDiff } from '../../core/review/split-diff.ts';
import type { Difference } from '../../core/review/wording.ts';
import { previewText } from '../../core/text/preview.ts';
import { currentHash } from '../../host/files/files.ts';
import { hunks, quoted } from '../../host/staging/diff.ts';
import { MISSING } from '../decisions/content.ts';
import type { Runtime } from '../runtime.ts';
import { type FileVersion, readVersions, type Sides, verified } from './file-versions.ts';
import type { ReviewedDiff } from './reviewed-diff.ts';
import { isIntact, readReviewed, reviewedFiles } from './reviewed-files.ts';

/** An open page asks again every few seconds, and a large diff is slow to compute. Evidence does not change. */
const recent = new Map<string, ReviewedDiff>();
const RECENT_DIFFS = 4;

/** How an item under review differs from what an earlier decision showed of it. Both come from evidence. */
export async function compareContent(
  runtime: Runtime,
  earlier: Content | undefined,
  now: Content,
): Promise<ReviewedDiff | Exclude<Difference, 'changed'>> {
  if (earlier?.hash === now.hash && earlier.snapshot?.hash === now.snapshot?.hash) return 'same';
  const [old, fresh] = [earlier && (await filesOf(runtime, earlier)), await filesOf(runtime, now)];
  if (!old || !fresh) return 'unavailable';

  const key = JSON.stringify([runtime.evidence.root, earlier, now]);
  const diff = recent.get(key) ?? diffOfFiles(old, fresh);
  if (!diff) return 'elsewhere';
  recent.set(key, diff);
  for (const stale of [...recent.keys()].slice(0, -RECENT_DIFFS)) recent.delete(stale);
  return diff;
}

function diffOfFiles(old: Map<string, Sides>, fresh: Map<string, Sides>): ReviewedDiff | undefined {
  const pairs = new Map<string, Sides>();
  for (const name of [...new Set([...old.keys(), ...fresh.keys()])].sort()) {
    // A file that only one of two git reviews lists was, in the other, as the base has it.
    const before = old.has(name) ? old.get(name)?.after : fresh.get(name)?.before;
    const after = fresh.has(name) ? fresh.get(name)?.after : old.get(name)?.before;
    if (before?.identity !== after?.identity || before?.mode !== after?.mode) pairs.set(name, { before, after });
  }
  if (pairs.size === 0) return undefined;
  const diff = [...pairs].map(([name, sides]) => diffOfFile(name, sides)).join('');
  return { ...splitDiff(Buffer.from(diff)), versionOf: ({ path }, side) => pairs.get(path)?.[side] };
}

/** Each file of an item as `after`. For a git tree, `before` is its version in the base. */
async function filesOf(runtime: Runtime, content: Content): Promise<Map<string, Sides> | undefined> {
  const files = new Map<string, Sides>();
  if (content.hash === MISSING) return files;
  if (content.type === 'git') {
    const versions = readVersions(runtime.evidence, content);
    for (const { path, role, file } of versions ?? [])
      if (role !== 'stored') files.set(path, { ...files.get(path), [role]: file });
    return versions && files;
  }
  if (!(await isIntact(runtime, content))) return undefined;
  for (const file of reviewedFiles(runtime.evidence, content)) {
    const identity = file.path === null ? sha256(file.value) : ((await currentHash(file.path)) ?? MISSING);
    const read = (): Buffer => verified(file.name, readReviewed(file), identity);
    const copy = file.bytes <= LIMITS.readBytes ? { bytes: file.bytes, read } : undefined;
    // An output file may have the name that the step's own text is shown under.
    files.set(files.has(file.name) ? `./${file.name}` : file.name, { after: { identity, mode: '100644', copy } });
  }
  return files;
}

function diffOfFile(name: string, { before, after }: Sides): string {
  const [a, b] = [quoted(`a/${name}`), quoted(`b/${name}`)];
  const lines = [`diff --git ${a} ${b}`];
  if (!before || !after) lines.push(before ? `deleted file mode ${before.mode}` : `new file mode ${after?.mode}`);
  else if (before.mode !== after.mode) lines.push(`old mode ${before.mode}`, `new mode ${after.mode}`);
  const head = `${lines.join('\n')}\n`;
  if (before?.identity === after?.identity) return head;

  const [from, to] = [textOf(before), textOf(after)];
  if (from === null || to === null) return `${head}Binary files ${a} and ${b} differ\n`;
  if (from === undefined || to === undefined) return `${head}It has changed, and is too large to compare.\n`;
  if (from === to) return from === '' ? head : `${head}Only its encoding, or a masked secret, has changed.\n`;
  return `${head}--- ${before ? a : '/dev/null'}\n+++ ${after ? b : '/dev/null'}\n${hunks(from, to)}`;
}

/** Null for a binary file, and undefined for one that is too large. */
function textOf(version: FileVersion | undefined): string | null | undefined {
  if (!version) return '';
  const { copy } = version;
  if (!copy || copy.bytes > LIMITS.readBytes / 4) return undefined;
  const text = previewText(copy.read());
  return text === null || copy.bytes <= LIMITS.diffFileBytes ? text : undefined;
}
