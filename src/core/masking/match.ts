import { ANY_SYMBOL, type Bytes, isAlphanumeric, type Reading, readingsAt, startsEscape, toBytes } from './escapes.ts';
import type { Haystack } from './haystack.ts';
import type { Needle } from './needles.ts';

/** The text ended while it could still become a match, or a longer one. */
export const UNDECIDED = -1;

/** This much of a token is masked even if the rest is missing, as when a tool prints only its start. */
const TELLING_PREFIX = 20;
/** The same where an ellipsis follows, which is how our own messages shorten a value. */
const SHORTENED_PREFIX = 4;
const ELLIPSIS = toBytes('…');
/** After this much has matched, a line break may be a wrapped line. Before it, each line's end would be held back. */
const WRAPS_AFTER = 8;
/** Bounds what may be skipped, and so what a stream holds back. */
const MAX_BYTES_EACH = 40;
const MAX_SLACK = 160;

/** What may stand between a needle's bytes, or for one of them, beside escapes and colours. */
const FILLERS = '\'"$+:- \t\r\n';
const COLOUR = /^\[[\d;]{0,20}[mK]/;
/** What a hex dump has between two rows: the first row as text, and the second's offset. */
const BETWEEN_ROWS = /^(?: {1,2}[ -~]{16,18})?\r?\n(?:[\da-f]{4,8}:? )?/i;
const ROW_BYTES = 80;

/** Where a needle ends, if it starts at `start` in any spelling. It is 0 if it does not. */
export function matchEnd(needle: Needle, haystack: Haystack, start: number): number {
  const { bytes } = needle;
  const { text } = haystack;
  let index = 0;
  while (
    index < bytes.length &&
    text.charCodeAt(start + index) === bytes.charCodeAt(index) &&
    !startsEscape(bytes[index])
  )
    index++;
  // Nearly every try ends here, within a byte or two.
  if (index < SHORTENED_PREFIX && !mayContinue(needle, index, haystack, start + index)) return 0;
  return new Match(needle, haystack, start).from(index);
}

/** The characters that may follow a needle's first in the text, starting with its own second, unless a line wraps. */
export function secondCharacters(needle: Needle): Bytes {
  const { bytes } = needle;
  if (bytes.length === 1 || startsEscape(bytes[0])) return String.fromCharCode(...Array(256).keys());
  const isPossible = (character: string): boolean =>
    standsFor(character, bytes.charAt(1), needle) || isFiller(character, needle, 1);
  return `${bytes.charAt(1)}%\\&\x1b${[...FILLERS].filter(isPossible).join('')}`;
}

/** A quick look at whether a needle's byte at `index` could come at `at`. It errs towards yes. */
function mayContinue(needle: Needle, index: number, haystack: Haystack, at: number): boolean {
  if (index === needle.bytes.length || haystack.isUnfinished(at)) return true;
  const character = haystack.text.charAt(at);
  if (!startsEscape(character)) return leadsOn(needle, index, haystack, at, { bytes: character, end: at + 1 });
  return haystack.readingsAt(at).some((reading) => leadsOn(needle, index, haystack, at, reading));
}

function leadsOn(needle: Needle, index: number, haystack: Haystack, at: number, { bytes, end }: Reading): boolean {
  const length = lengthMatched(bytes, needle, index);
  if (length > 0) return index + length >= SHORTENED_PREFIX || mayContinue(needle, index + length, haystack, end);
  if (index === 0 || isAlphanumeric(bytes)) return false;
  if (bytes === '\x1b' || isFiller(bytes, needle, index)) return true;
  if (!isLineBreak(bytes) || !mayWrap(needle, index, haystack, at)) return false;
  const next = haystack.text.charAt(end);
  return needle.kind === 'hex' || !isAlphanumeric(next) || next === needle.bytes[index];
}

function mayWrap({ kind }: Needle, index: number, haystack: Haystack, at: number): boolean {
  return kind !== 'json' && kind !== 'compound' && (index >= WRAPS_AFTER || haystack.isEncodedBefore(at));
}

/** Follows every way to read the text from one place, for as long as any of them spells the needle. */
class Match {
  readonly #needle: Needle;
  readonly #haystack: Haystack;
  readonly #text: Bytes;
  readonly #start: number;
  readonly #open: [index: number, at: number][] = [];
  readonly #seen = new Set<number>();
  #end = 0;
  #wantsMore = false;

  constructor(needle: Needle, haystack: Haystack, start: number) {
    this.#needle = needle;
    this.#haystack = haystack;
    this.#text = haystack.text;
    this.#start = start;
  }

  /** `matched` bytes are known to stand in the text as they are. */
  from(matched: number): number {
    this.#advance(matched, this.#start + matched);
    for (let state = this.#open.pop(); state; state = this.#open.pop()) this.#step(...state);
    return this.#wantsMore && !this.#haystack.isWhole ? UNDECIDED : this.#end;
  }

  #step(index: number, at: number): void {
    const needle = this.#needle;
    const text = this.#text;
    this.#wantsMore ||= this.#haystack.isUnfinished(at);
    if (at >= text.length) return;
    for (const reading of this.#haystack.readingsAt(at)) {
      const length = lengthMatched(reading.bytes, needle, index);
      if (length > 0) this.#advance(index + length, reading.end);
      if (index > 0) this.#skip(index, at, reading);
    }
    if (needle.kind === 'hex' && index > 0 && index % 2 === 0 && mayWrap(this.#needle, index, this.#haystack, at)) {
      const [between] = BETWEEN_ROWS.exec(this.#ahead(at, /^[ -~]{0,20}\r?(\n[\da-f]{0,8}:?)?$/i)) ?? [];
      if (between) this.#visit(index, at + between.length);
    }
  }

  /** Passes over text that tools put inside a value: quoting, colours, and the breaks in a wrapped line. */
  #skip(index: number, at: number, { bytes, end }: Reading): void {
    if (isFiller(bytes, this.#needle, index)) this.#visit(index, end);
    else if (bytes === '\x1b') {
      const [colour] = COLOUR.exec(this.#ahead(end, /^(\[[\d;]{0,20})?$/)) ?? [];
      if (colour) this.#visit(index, end + colour.length);
    } else if (isLineBreak(bytes) && mayWrap(this.#needle, index, this.#haystack, at)) {
      const [indent = ''] = /^\n?[ \t]*/.exec(this.#ahead(end, /^\n?[ \t]*$/)) ?? [];
      this.#visit(index, end + indent.length);
      // The second half of an escaped CRLF.
      for (const second of readingsAt(this.#text, end)) if (second.bytes === '\n') this.#visit(index, second.end);
    }
  }

  #advance(index: number, at: number): void {
    const { bytes, kind } = this.#needle;
    if (index === bytes.length) {
      this.#end = Math.max(this.#end, kind === 'hex' ? this.#endOfRow(at) : at);
      return;
    }
    if (kind === 'token' && index >= SHORTENED_PREFIX) {
      const rest = this.#text.slice(at, at + ELLIPSIS.length);
      this.#wantsMore ||= rest.length < ELLIPSIS.length && ELLIPSIS.startsWith(rest);
      if (index >= TELLING_PREFIX || rest === ELLIPSIS) this.#end = Math.max(this.#end, at);
    }
    this.#visit(index, at);
  }

  /** A hex dump repeats each row's bytes as text at the row's end. */
  #endOfRow(at: number): number {
    if (!this.#text.slice(this.#start, at).includes(' ')) return at;
    const [row = ''] = /^[^\r\n]*/.exec(this.#ahead(at, /^[^\r\n]*$/)) ?? [];
    return /^[\da-f ]* [ -~]{1,18}$/i.test(row) && row.length < ROW_BYTES ? at + row.length : at;
  }

  /** The next bytes. If they are the text's last and fit `unfinished`, the match waits for more. */
  #ahead(at: number, unfinished: RegExp): Bytes {
    const bytes = this.#text.slice(at, at + ROW_BYTES);
    this.#wantsMore ||= bytes.length < ROW_BYTES && unfinished.test(bytes);
    return bytes;
  }

  #visit(index: number, at: number): void {
    const span = at - this.#start;
    const key = span * this.#needle.bytes.length + index;
    if (span > index * MAX_BYTES_EACH + MAX_SLACK || this.#seen.has(key)) return;
    this.#seen.add(key);
    this.#open.push([index, at]);
  }
}

/** How many of the needle's bytes at `index` a reading accounts for. */
function lengthMatched(reading: Bytes, needle: Needle, index: number): number {
  const { bytes } = needle;
  if (reading === ANY_SYMBOL)
    return /^([\xc0-\xff][\x80-\xbf]*|[^\da-zA-Z])/.exec(bytes.slice(index, index + 4))?.[0].length ?? 0;
  if (reading.length > 1) return bytes.startsWith(reading, index) ? reading.length : 0;
  return standsFor(reading, bytes.charAt(index), needle) ? 1 : 0;
}

/** A form writes a space as `+`, YAML folds a line at one, and Python prints JSON's objects with single quotes. */
function standsFor(character: string, wanted: string, { kind }: Needle): boolean {
  if (character === wanted) return true;
  if (wanted === ' ') return character === '+' || isSpace(character);
  return kind === 'json' && wanted === '"' && character === "'";
}

/** Whether a tool may have put this character before the needle's byte at `index`. */
function isFiller(character: string, { bytes, kind }: Needle, index: number): boolean {
  if (kind === 'hex') return index % 2 === 0 && (character === ' ' || character === ':' || character === '-');
  const [before, after] = [bytes.charAt(index - 1), bytes.charAt(index)];
  // Quoting touches only what is not a letter or a digit.
  if (isAlphanumeric(before) && isAlphanumeric(after)) return false;
  if (character === '\\') return true;
  if (kind === 'base64') return false;
  if (character === "'" || character === '"' || character === '$') return true;
  return (isSpace(character) || character === '+') && (kind === 'json' || before === ' ' || after === ' ');
}

function isSpace(character: string): boolean {
  return character === ' ' || character === '\t' || isLineBreak(character);
}

function isLineBreak(character: string): boolean {
  return character === '\n' || character === '\r';
}
