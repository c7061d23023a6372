import { structuredPatch } from 'diff';
import { tryParseJson } from '../../core/json/json.ts';
import { truncate } from '../../core/text/words.ts';

/** Past this many differing lines, finding the shortest diff takes too long, and the text is shown as replaced. */
const MAX_EDITS = 1000;
const LINE_CHARACTERS = 300;

export interface TextDiff {
  text: string;
  /** How many lines of the diff are not in `text`. */
  linesLeftOut: number;
}

/** The hunks of a unified diff, up to a number of lines. */
export function textDiff(before: string, after: string, maxLines: number): TextDiff {
  const [from, to] = comparable(before, after);
  const patch = structuredPatch('', '', from, to, '', '', { context: 2, maxEditLength: MAX_EDITS });
  if (!patch) return replaced(from, to, maxLines);
  const lines = patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines: body }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...body,
  ]);
  return { text: shown(lines.slice(0, maxLines)), linesLeftOut: Math.max(0, lines.length - maxLines) };
}

/** JSON on one line is laid out, so that the diff shows the field that changed. */
function comparable(before: string, after: string): [string, string] {
  const [from, to] = [laidOut(before), laidOut(after)];
  return from === to ? [before, after] : [from, to];
}

function laidOut(text: string): string {
  const json = /^[[{][^\n]*\n?$/.test(text) ? tryParseJson(text) : undefined;
  const whole = json === undefined ? text : JSON.stringify(json, null, 2);
  return whole === '' || whole.endsWith('\n') ? whole : `${whole}\n`;
}

/** Shows as much of each side from the first line that differs. */
function replaced(from: string, to: string, maxLines: number): TextDiff {
  const [old, fresh] = [from, to].map((text) => text.split('\n').slice(0, -1)) as [string[], string[]];
  let start = 0;
  while (start < old.length && old[start] === fresh[start]) start++;
  const end = start + Math.floor((maxLines - 1) / 2);
  const removed = old.slice(start, end).map((line) => `-${line}`);
  const added = fresh.slice(start, end).map((line) => `+${line}`);
  return {
    text: shown([`@@ -${start + 1},${removed.length} +${start + 1},${added.length} @@`, ...removed, ...added]),
    linesLeftOut: old.length + fresh.length - 2 * start - removed.length - added.length,
  };
}

function shown(lines: string[]): string {
  return lines.map((line) => `${truncate(line, LINE_CHARACTERS)}\n`).join('');
}
