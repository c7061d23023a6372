import type { SideName } from './changed-file.ts';

/** A comment on a line, as a reviewer gives it. */
export interface GivenComment {
  /** The index of the reviewed item that has the file. Without it, the first item that has such a file is meant. */
  item?: number | undefined;
  file: string;
  line: number;
  /** In a diff, `before` numbers the line in the old version. The default is `after`. */
  side?: SideName | undefined;
  text: string;
}

/** A comment as it is recorded with an answer. `quote` is the line as it was shown, and comes from the evidence. */
export type LineComment = { item: number; file: string; line: number; side: SideName; quote: string; text: string };

/** Such as `src/cart.ts:12`. */
export function placeOfComment({ file, line, side }: GivenComment): string {
  return `${file}:${line}${side === 'before' ? ' (old version)' : ''}`;
}

/** A text's lines, numbered the same wherever a comment is made or checked. */
export function linesOf(text: string): string[] {
  return text
    .replace(/^\uFEFF/, '')
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);
}
