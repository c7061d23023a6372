import { count } from '../text/words.ts';
import type { FoldReason } from './folding.ts';
import type { Section } from './split-diff.ts';

/** One file of a diff, as `--json` prints it. */
export interface ChangedFile {
  path: string;
  old_path: string;
  status: Section['status'];
  added: number;
  removed: number;
  binary: boolean;
  /** Its new mode, if that changed or is unusual. */
  mode: string | null;
  /** Why it starts folded, if it does. */
  folded: FoldReason | null;
  /** Sentences that the diff has above it. */
  notes: string[];
  /** Where its diff starts and ends in the `text` of the whole. Null if it is left out there, to be loaded on demand. */
  range: [start: number, end: number] | null;
  /** The size of each version that can be opened. */
  before_bytes: number | null;
  after_bytes: number | null;
}

/** A diff in which every file is listed, however little of its text is included. */
export interface ListedDiff {
  text: string;
  changes: ChangedFile[];
  /** Sentences that the diff has after its last file. */
  notes: string[];
}

export type SideName = 'before' | 'after';

/** A page lists the files above their diffs if there are this many. With fewer, their own headings are list enough. */
export const MIN_LISTED_FILES = 4;

const MODES: Record<string, string> = {
  '100644': 'not executable',
  '100755': 'executable',
  '120000': 'symbolic link',
  '160000': 'submodule',
};

export function summarizeChanges(changes: ChangedFile[]): { files: string; added: number; removed: number } {
  const total = (key: 'added' | 'removed'): number => changes.reduce((sum, change) => sum + change[key], 0);
  const files = count(new Set(changes.map(({ path }) => path)).size, 'file');
  return { files: `${files} changed`, added: total('added'), removed: total('removed') };
}

/** What a reviewer should know about a file besides its line counts, such as `added` and `executable`. */
export function labelsOf({ status, old_path, binary, mode, folded }: ChangedFile): string[] {
  return [
    status === 'renamed' ? `renamed from ${old_path}` : status !== 'modified' && status,
    binary && 'binary',
    mode && (MODES[mode] ?? `mode ${mode}`),
    folded,
  ].filter((label) => typeof label === 'string');
}
