import { truncate } from '../../../core/text/words.ts';

/** In expected text, this matches any text within one line. */
const ANY = '[..]';
/** In expected text, a line of only this matches any number of lines. */
const ANY_LINES = '[...]';
const SHOWN_CHARACTERS = 200;
/** A word, a number, a time or a path. Splitting by this keeps both those and what lies between them. */
const TOKEN = /([\p{L}\p{N}_.:+/-]+)/u;

/** Says where a text first differs from what was expected. Line endings and a final line break do not count. */
export function firstDifference(expected: string, actual: string): string | undefined {
  const given = linesOf(actual);
  const wanted = withGapFilled(linesOf(expected), given.length);
  for (let at = 0; at < Math.max(wanted.length, given.length); at++) {
    const [pattern, line] = [wanted[at], given[at]];
    if (pattern !== undefined && line !== undefined && matchesLine(pattern, line)) continue;
    let same = 0;
    while (pattern?.[same] !== undefined && pattern[same] === line?.[same]) same++;
    const from = Math.max(0, same - SHOWN_CHARACTERS / 2);
    const show = (text: string | undefined): string =>
      text === undefined ? '(no such line)' : `${from > 0 ? '…' : ''}${truncate(text.slice(from), SHOWN_CHARACTERS)}`;
    return `differs at line ${at + 1}.\nexpected: ${show(pattern)}\nactual:   ${show(line)}`;
  }
  return undefined;
}

/**
 * A pattern that matches every one of some texts, and keeps what they have in common. `isVolatile` marks more tokens to
 * replace with a wildcard. If the texts have different numbers of lines, only the first and the last line are kept,
 * since those between may agree by chance.
 */
export function commonPattern(texts: string[], isVolatile: (token: string, line: string) => boolean): string {
  const all = texts.map(linesOf);
  const [first = [], ...others] = all;
  if (others.some(({ length }) => length !== first.length)) {
    const fewest = Math.min(...all.map(({ length }) => length));
    const lineAt = (at: number): string =>
      commonPattern(
        all.map((lines) => `${lines.at(at)}\n`),
        isVolatile,
      );
    return `${fewest > 0 ? lineAt(0) : ''}${ANY_LINES}\n${fewest > 1 ? lineAt(-1) : ''}`;
  }
  const lines = first.map((line, at) => {
    const tokens = line.split(TOKEN);
    const versions = others.map((other) => (other[at] ?? '').split(TOKEN));
    const kept = tokens.map((token) => (isVolatile(token, line) ? ANY : token));
    if (versions.every(({ length }) => length === tokens.length))
      return kept.map((token, index) => (versions.every((it) => it[index] === tokens[index]) ? token : ANY)).join('');
    const shortest = Math.min(tokens.length, ...versions.map(({ length }) => length));
    const isSame = (index: number): boolean => versions.every((it) => it.at(index) === tokens.at(index));
    let [head, tail] = [0, 0];
    while (head < shortest && isSame(head)) head++;
    while (head + tail < shortest && isSame(-tail - 1)) tail++;
    return [...kept.slice(0, head), ANY, ...kept.slice(tokens.length - tail)].join('');
  });
  return lines.map((line) => `${line}\n`).join('');
}

/** Replaces the first `[...]` with as many open lines as make the pattern as long as the text. */
function withGapFilled(pattern: string[], length: number): string[] {
  const gap = pattern.indexOf(ANY_LINES);
  if (gap < 0) return pattern;
  const open = Array<string>(Math.max(0, length - pattern.length + 1)).fill(ANY);
  return [...pattern.slice(0, gap), ...open, ...pattern.slice(gap + 1)];
}

function linesOf(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r*\n|\r+$/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

function matchesLine(pattern: string, line: string): boolean {
  const [start = '', ...parts] = pattern.split(ANY);
  const end = parts.pop();
  if (end === undefined) return line === start;
  let at = line.startsWith(start) ? start.length : -1;
  for (const part of parts) {
    const found = at < 0 ? -1 : line.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && line.length - end.length >= at && line.endsWith(end);
}
