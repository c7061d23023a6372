export interface DiffLine {
  kind: 'head' | 'hunk' | 'added' | 'removed' | 'same';
  text: string;
  before?: number;
  after?: number;
}

/** Uses each hunk's line counts, so that a removed `-- comment` is not mistaken for a file header. */
export function diffLines(diff: string): DiffLine[] {
  let [before, beforeEnd, after, afterEnd] = [0, 0, 0, 0];
  return diff
    .replace(/\n$/, '')
    .split('\n')
    .map((text) => {
      if (text.startsWith('\\')) return { kind: 'same', text };
      if (before < beforeEnd || after < afterEnd) {
        if (text.startsWith('+')) return { kind: 'added', text, after: after++ };
        if (text.startsWith('-')) return { kind: 'removed', text, before: before++ };
        return { kind: 'same', text, before: before++, after: after++ };
      }
      const [hunk, from, removed = 1, to, added = 1] = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(text) ?? [];
      if (!hunk) return { kind: 'head', text };
      [before, after] = [Number(from), Number(to)];
      [beforeEnd, afterEnd] = [before + Number(removed), after + Number(added)];
      return { kind: 'hunk', text };
    });
}

/** One file's diff without the lines that only name it, its mode and its versions, which a list of files already gives. */
export function withoutFileHeader(section: string): string {
  return section.replace(
    /^(?:(?:diff --git|index|---|\+\+\+|(?:new|deleted) file mode|(?:old|new) mode|similarity index|rename (?:from|to)|Binary files) [^\n]*\n)+/,
    '',
  );
}
