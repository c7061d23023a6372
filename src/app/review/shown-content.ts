import { contentOf, type Decision } from '../../core/decisions/decision.ts';
import type { ChangedFile, ListedDiff } from '../../core/review/changed-file.ts';
import { fairShares, whyFolded } from '../../core/review/folding.ts';
import type { Section } from '../../core/review/split-diff.ts';
import { decodeVerbatim } from '../../core/text/decode.ts';
import { previewText } from '../../core/text/preview.ts';
import { type ReviewedDiff, reviewedDiff } from '../../runtime/review/reviewed-diff.ts';
import { type ReviewedFile, readReviewed, reviewedFiles } from '../../runtime/review/reviewed-files.ts';
import type { App } from '../app.ts';
import { type ReviewView, reviewView } from '../views/decision-view.ts';

/** A longer diff of one file is left out, to be loaded on demand. */
const SECTION_BYTES = 256 * 1024;
const GENERATED_SECTION_BYTES = 4 * 1024;

export interface ShownFile {
  name: string;
  /** Where the whole is, with secrets masked. Null for a value that is not a file. */
  path: string | null;
  bytes: number;
  /** Null if it is not text. */
  text: string | null;
  truncated: boolean;
  /** A secret in it is shown as `***`. Later steps get the real bytes. */
  masked: boolean;
  /** For a diff: every file that it changes, and the sentences after them. */
  changes?: ChangedFile[];
  notes?: string[];
}

export interface ShownItem extends ReviewView {
  files: ShownFile[];
}

/** Lists all that a decision reviews, with up to `textBytes` of its text. No file can take another's share of that. */
export function shownContent({ evidence }: App, decision: Decision, textBytes: number): ShownItem[] {
  const items = contentOf(decision).map((content) => ({ content, files: reviewedFiles(evidence, content) }));
  const sizes = items.flatMap(({ files }) => files.map(({ bytes }) => bytes));
  const shares = fairShares(sizes, textBytes);
  let next = 0;
  return items.map(({ content, files }) => ({
    ...reviewView(content),
    masked: files.some(({ masked }) => masked),
    files: files.map((file) => show(file, reviewedDiff(evidence, content, file), shares[next++] ?? 0)),
  }));
}

function show(file: ReviewedFile, diff: ReviewedDiff | undefined, room: number): ShownFile {
  const { value, ...about } = file;
  // A value has no file from which the rest could be loaded.
  if (value !== undefined) return { ...about, text: value, truncated: false };
  if (diff) {
    const listed = listDiff(diff, room);
    return { ...about, ...listed, truncated: listed.changes.some(({ range }) => range === null) };
  }
  const text = previewText(readReviewed(file, room), room < file.bytes);
  return { ...about, text, truncated: text !== null && room < file.bytes };
}

/** Lists every file of a diff. The text has each file's diff whole, or a line that says that it is left out. */
export function listDiff({ sections, notes, versionOf }: ReviewedDiff, room: number): ListedDiff {
  const included = smallestThatFit(sections, room);
  const commented = (lines: string[]): string => lines.map((line) => `# ${line}\n`).join('');
  let text = '';
  const changes = sections.map((section): ChangedFile => {
    const { path, oldPath, status, added, removed, isBinary, mode = null } = section;
    text += commented(section.notes);
    const start = text.length;
    text += included.has(section)
      ? decodeVerbatim(section.bytes)
      : commented([`Changed, and left out here: ${JSON.stringify(path)} (+${added} -${removed})`]);
    return {
      path,
      old_path: oldPath,
      status,
      added,
      removed,
      binary: isBinary,
      mode,
      folded: whyFolded(section),
      notes: section.notes,
      range: included.has(section) ? [start, text.length] : null,
      before_bytes: versionOf(section, 'before')?.copy?.bytes ?? null,
      after_bytes: versionOf(section, 'after')?.copy?.bytes ?? null,
    };
  });
  return { text: text + commented(notes), changes, notes };
}

function smallestThatFit(sections: Section[], room: number): Set<Section> {
  const fitting = new Set<Section>();
  let left = room;
  for (const section of sections.toSorted((a, b) => a.bytes.length - b.bytes.length)) {
    const { length } = section.bytes;
    if (length > Math.min(left, whyFolded(section) === 'generated' ? GENERATED_SECTION_BYTES : SECTION_BYTES)) continue;
    fitting.add(section);
    left -= length;
  }
  return fitting;
}
