import {
  ANY_SYMBOL,
  type Bytes,
  isUnfinishedEscape,
  type Reading,
  readingsAt,
  startsEscape,
  toBytes,
} from './escapes.ts';
import type { Needle } from './needles.ts';

/** The text ended while it could still become a match, or a longer one. */
export const UNDECIDED = -1;
/** How far before a match the text is looked at. */
export const LOOK_BEHIND = 32;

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

/** All that can stand in a match without being the needle's own next byte. */
const INSERTED = '%\\&\'"$+:- \t\r\n\x1b';
const ENCODED_LINE = /^([\w+/-]{32}|[\da-f :]{32})$/i;
const COLOUR = /^\[[\d;]{0,20}[mK]/;
/** What a hex dump has between two rows: the first row as text, and the second's offset. */
const BETWEEN_ROWS = /^(?: {1,2}[ -~]{16,18})?\r?\n(?:[\da-f]{4,8}:? )?/i;
const ROW_BYTES = 80;

/**
 * Where a needle ends, if it starts at `start` in any spelling. It is 0 if it does not. Unless `isWhole`, more text
 * may follow.
 */
export function matchEnd(needle: Needle, text: Bytes, start: number, isWhole: boolean): number {
  const { bytes } = needle;
  let index = 0;
  // Most tries end here, within a byte or two.
  while (index < bytes.length && text[start + index] === bytes[index] && !startsEscape(bytes[index])) index++;
  const next = text[start + index];
  if (index < SHORTENED_PREFIX && index < bytes.length && next !== undefined && !mayContinue(needle, index, next))
    return 0;
  return new Match(needle, text, start, isWhole).from(index);
}

/** The characters that may follow a needle's first in the text. */
export function secondCharacters(needle: Needle): Bytes {
  const { bytes } = needle;
  if (bytes.length === 1 || startsEscape(bytes[0])) return String.fromCharCode(...Array(256).keys());
  return bytes.charAt(1) + [...INSERTED].filter((character) => mayContinue(needle, 1, character)).join('');
}

/** Whether a needle could go on at `index`, with this character next in the text. */
function mayContinue(needle: Needle, index: number, character: string): boolean {
  const wanted = needle.bytes[index];
  if (wanted === undefined || startsEscape(character) || standsFor(character, wanted, needle)) return true;
  return index > 0 && (character === '\x1b' || isLineBreak(character) || isFiller(character, needle, index));
}

/** Follows every way to read the text from one place, for as long as any of them spells the needle. */
class Match {
  readonly #needle: Needle;
  readonly #text: Bytes;
  readonly #start: number;
  readonly #isWhole: boolean;
  readonly #open: [index: number, at: number][] = [];
  readonly #seen = new Set<number>();
  #end = 0;
  #wantsMore = false;

  constructor(needle: Needle, text: Bytes, start: number, isWhole: boolean) {
    this.#needle = needle;
    this.#text = text;
    this.#start = start;
    this.#isWhole = isWhole;
  }

  /** `matched` bytes are known to stand in the text as they are. */
  from(matched: number): number {
    this.#advance(matched, this.#start + matched);
    for (let state = this.#open.pop(); state; state = this.#open.pop()) this.#step(...state);
    return this.#wantsMore && !this.#isWhole ? UNDECIDED : this.#end;
  }

  #step(index: number, at: number): void {
    const needle = this.#needle;
    const text = this.#text;
    this.#wantsMore ||= at >= text.length || isUnfinishedEscape(text, at);
    if (at >= text.length) return;
    for (const reading of readingsAt(text, at)) {
      const length = lengthMatched(reading.bytes, needle, index);
      if (length > 0) this.#advance(index + length, reading.end);
      if (index > 0) this.#skip(index, at, reading);
    }
    if (needle.kind === 'hex' && index > 0 && index % 2 === 0 && this.#mayWrap(index, at)) {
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
    } else if (isLineBreak(bytes) && this.#mayWrap(index, at)) {
      const [indent = ''] = /^\n?[ \t]*/.exec(this.#ahead(end, /^\n?[ \t]*$/)) ?? [];
      this.#visit(index, end + indent.length);
      // The second half of an escaped CRLF.
      for (const second of readingsAt(this.#text, end)) if (second.bytes === '\n') this.#visit(index, second.end);
    }
  }

  #mayWrap(index: number, at: number): boolean {
    const { kind } = this.#needle;
    if (kind === 'json' || kind === 'compound') return false;
    return index >= WRAPS_AFTER || ENCODED_LINE.test(this.#text.slice(Math.max(0, at - LOOK_BEHIND), at));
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

function isAlphanumeric(character: string): boolean {
  return (
    (character >= '0' && character <= '9') ||
    (character >= 'a' && character <= 'z') ||
    (character >= 'A' && character <= 'Z')
  );
}

function isSpace(character: string): boolean {
  return character === ' ' || character === '\t' || isLineBreak(character);
}

function isLineBreak(character: string): boolean {
  return character === '\n' || character === '\r';
}
