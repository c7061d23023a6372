import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import { LIMITS } from '../../core/limits.ts';
import type { Change, Entry } from '../../core/staging/promotion.ts';
import { decodeVerbatim } from '../../core/text/decode.ts';
import { formatBytes } from '../../core/text/words.ts';

/** Past this many differing lines, finding the shortest diff takes too long, and the file is shown as replaced. */
const MAX_EDITS = 3000;
const NO_HEADERS = { includeIndex: false, includeUnderline: false, includeFileHeaders: false };

/** A list of changes, with the folders that have the old and the new files. */
export interface Comparison {
  changes: Change[];
  before: string;
  after: string;
  /** Shown in front of each path. */
  prefix?: string;
}

/** A unified diff, in git's form, file by file. */
export function* diffOf(comparisons: Comparison[]): Generator<string> {
  for (const comparison of comparisons) yield* folderDiff(comparison);
}

function* folderDiff({ changes, before, after, prefix = '' }: Comparison): Generator<string> {
  for (const change of changes) {
    const [old, fresh] = [change.before, change.after].map((entry) => (entry?.kind === 'folder' ? null : entry));
    if (!old && !fresh) continue;
    const [a, b] = ['a', 'b'].map((side) => quoted(`${side}/${prefix}${change.path}`));
    yield `diff --git ${a} ${b}\n`;
    if (!old || !fresh) yield `${old ? 'deleted' : 'new'} file mode ${modeOf(old ?? fresh)}\n`;
    else if (modeOf(old) !== modeOf(fresh)) yield `old mode ${modeOf(old)}\nnew mode ${modeOf(fresh)}\n`;

    const [from, to] = [textOf(old, join(before, change.path)), textOf(fresh, join(after, change.path))];
    if (from === undefined || to === undefined)
      yield `Not shown: it is not text, or is larger than ${formatBytes(LIMITS.diffFileBytes)}.\n`;
    else if (from !== to) yield `--- ${old ? a : '/dev/null'}\n+++ ${fresh ? b : '/dev/null'}\n${hunks(from, to)}`;
  }
}

export function hunks(from: string, to: string): string {
  const options = { context: 3, maxEditLength: MAX_EDITS, headerOptions: NO_HEADERS };
  const patch = from && to && createTwoFilesPatch('', '', from, to, undefined, undefined, options);
  if (patch) return patch;
  const [removed = [], added = []] = [from, to].map((text) => (text ? text.split(/(?<=\n)/) : []));
  const marked = (lines: string[], mark: string): string =>
    lines.map((line) => mark + (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`)).join('');
  const range = ({ length }: string[]): string => `${Math.min(length, 1)},${length}`;
  return `@@ -${range(removed)} +${range(added)} @@\n${marked(removed, '-')}${marked(added, '+')}`;
}

function textOf(entry: Entry | null | undefined, path: string): string | undefined {
  if (entry?.kind !== 'file') return entry?.kind === 'link' ? entry.target : '';
  if (statSync(path).size > LIMITS.diffFileBytes) return undefined;
  const bytes = readFileSync(path);
  const text = decodeVerbatim(bytes);
  // A zero byte means binary data, unless a BOM shows that the file is UTF-16.
  const isBinary = text.startsWith('\uFEFF') ? text.includes('\0') : bytes.includes(0);
  return isBinary ? undefined : text;
}

function modeOf(entry: Entry | null | undefined): string {
  return entry?.kind === 'file' ? `100${entry.mode.toString(8).padStart(3, '0')}` : '120000';
}

/** Quotes a name that has special characters, so that a line break in it cannot forge a line of the diff. */
export function quoted(name: string): string {
  return /[\p{Cc}"\\]/u.test(name) ? JSON.stringify(name) : name;
}
