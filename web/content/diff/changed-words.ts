import type { DiffLine } from '../../api/types.ts';

type Span = [start: number, end: number];

/**
 * For each line that replaces another, the part of its text that differs. Lines are paired only if a run of removed
 * lines is followed by as many added ones.
 */
export function changedSpans(lines: DiffLine[]): Map<DiffLine, Span> {
  const spans = new Map<DiffLine, Span>();
  const kinds = lines.map(({ kind }) => (kind === 'removed' ? '-' : kind === 'added' ? '+' : ' ')).join('');
  for (const { index, 1: removed = '', 2: added = '' } of kinds.matchAll(/(-+)(\+*)/g)) {
    for (let at = index; removed.length === added.length && at < index + removed.length; at++) {
      const pair = [lines[at], lines[at + removed.length]] as [DiffLine, DiffLine];
      const [start, kept] = sharedEnds(pair[0].text.slice(1), pair[1].text.slice(1));
      if (start + kept > 2) for (const line of pair) spans.set(line, [start + 1, line.text.length - kept]);
    }
  }
  return spans;
}

/** How many characters two texts share at their start and at their end, in whole words. */
function sharedEnds(one: string, other: string): [number, number] {
  const [a = [], b = []] = [one, other].map((text): string[] => text.match(/[\p{L}\p{N}_]+|./gsu) ?? []);
  const most = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < most && a[start] === b[start]) start++;
  while (start + end < most && a.at(-1 - end) === b.at(-1 - end)) end++;
  return [a.slice(0, start).join('').length, a.slice(a.length - end).join('').length];
}
