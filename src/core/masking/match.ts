import {
  ANY_SYMBOL,
  type Bytes,
  type Decoding,
  decodingsAt,
  isAlphanumeric,
  startsEscape,
  toBytes,
} from './escapes.ts';
import type { Pattern } from './patterns.ts';
import type { ScannedText } from './scanned-text.ts';

/** Returned when the text ends while it could still become a match, or a longer match. */
export const UNDECIDED = -1;

/** A prefix of a token is masked once it is this long, because tools often print only the start of a token. */
const REVEALING_PREFIX = 20;
/** A prefix this long is masked if an ellipsis follows it, which is how Countersign's own messages shorten a value. */
const SHORTENED_PREFIX = 4;
const ELLIPSIS = toBytes('…');
/**
 * A line break is skipped as line wrapping only after this many bytes have matched. Otherwise a stream would have to
 * buffer the end of every line.
 */
const WRAPS_AFTER = 8;
/** These two limit how much text one match can span, and so how much a stream has to buffer. */
const MAX_SPAN_PER_BYTE = 40;
const MAX_EXTRA_BYTES = 160;

/** Characters that may appear between a pattern's bytes or in place of one, apart from escapes and colour codes. */
const FILLERS = '\'"$+:- \t\r\n';
const COLOUR = /^\[[\d;]{0,20}[mK]/;
/** What a hex dump has between two rows: the first row as text, and the second's offset. */
const BETWEEN_ROWS = /^(?: {1,2}[ -~]{16,18})?\r?\n(?:[\da-f]{4,8}:? )?/i;
const ROW_BYTES = 80;

/** The end of the match if the pattern starts at `start` in any encoding. Returns 0 if it does not, or `UNDECIDED`. */
export function matchEnd(pattern: Pattern, input: ScannedText, start: number): number {
  const { bytes } = pattern;
  const { text } = input;
  let index = 0;
  while (
    index < bytes.length &&
    text.charCodeAt(start + index) === bytes.charCodeAt(index) &&
    !startsEscape(bytes[index])
  )
    index++;
  // Nearly every try ends here, within a byte or two.
  if (index < SHORTENED_PREFIX && !mayContinue(pattern, index, input, start + index)) return 0;
  return new Match(pattern, input, start).from(index);
}

/**
 * The characters that may follow the first byte of a match, apart from line wrapping. The pattern's own second byte
 * comes first.
 */
export function secondCharacters(pattern: Pattern): Bytes {
  const { bytes } = pattern;
  if (bytes.length === 1 || startsEscape(bytes[0])) return String.fromCharCode(...Array(256).keys());
  const isPossible = (character: string): boolean =>
    represents(character, bytes.charAt(1), pattern) || isFiller(character, pattern, 1);
  return `${bytes.charAt(1)}%\\&\x1b${[...FILLERS].filter(isPossible).join('')}`;
}

/**
 * A quick test of whether the pattern's byte at `index` could be at `at`. It may give false positives, but no false
 * negatives.
 */
function mayContinue(pattern: Pattern, index: number, input: ScannedText, at: number): boolean {
  if (index === pattern.bytes.length || input.isUnfinished(at)) return true;
  const character = input.text.charAt(at);
  if (!startsEscape(character)) return continuesMatch(pattern, index, input, at, { bytes: character, end: at + 1 });
  return input.decodingsAt(at).some((decoding) => continuesMatch(pattern, index, input, at, decoding));
}

function continuesMatch(
  pattern: Pattern,
  index: number,
  input: ScannedText,
  at: number,
  { bytes, end }: Decoding,
): boolean {
  const length = lengthMatched(bytes, pattern, index);
  if (length > 0) return index + length >= SHORTENED_PREFIX || mayContinue(pattern, index + length, input, end);
  if (index === 0 || isAlphanumeric(bytes)) return false;
  if (bytes === '\x1b' || isFiller(bytes, pattern, index)) return true;
  if (!isLineBreak(bytes) || !mayWrap(pattern, index, input, at)) return false;
  const next = input.text.charAt(end);
  return pattern.kind === 'hex' || !isAlphanumeric(next) || next === pattern.bytes[index];
}

function mayWrap({ kind }: Pattern, index: number, input: ScannedText, at: number): boolean {
  return kind !== 'json' && kind !== 'compound' && (index >= WRAPS_AFTER || input.isEncodedBefore(at));
}

/** Explores every way to decode the text from one position, for as long as any of them matches the pattern. */
class Match {
  readonly #pattern: Pattern;
  readonly #input: ScannedText;
  readonly #text: Bytes;
  readonly #start: number;
  readonly #open: [index: number, at: number][] = [];
  readonly #seen = new Set<number>();
  #end = 0;
  #needsMoreText = false;

  constructor(pattern: Pattern, input: ScannedText, start: number) {
    this.#pattern = pattern;
    this.#input = input;
    this.#text = input.text;
    this.#start = start;
  }

  /** Runs the search. The first `matched` bytes of the pattern are already known to match literally. */
  from(matched: number): number {
    this.#advance(matched, this.#start + matched);
    for (let state = this.#open.pop(); state; state = this.#open.pop()) this.#step(...state);
    return this.#needsMoreText && !this.#input.isWhole ? UNDECIDED : this.#end;
  }

  #step(index: number, at: number): void {
    const pattern = this.#pattern;
    const text = this.#text;
    this.#needsMoreText ||= this.#input.isUnfinished(at);
    if (at >= text.length) return;
    for (const decoding of this.#input.decodingsAt(at)) {
      const length = lengthMatched(decoding.bytes, pattern, index);
      if (length > 0) this.#advance(index + length, decoding.end);
      if (index > 0) this.#skip(index, at, decoding);
    }
    if (pattern.kind === 'hex' && index > 0 && index % 2 === 0 && mayWrap(this.#pattern, index, this.#input, at)) {
      const [between] = BETWEEN_ROWS.exec(this.#ahead(at, /^[ -~]{0,20}\r?(\n[\da-f]{0,8}:?)?$/i)) ?? [];
      if (between) this.#visit(index, at + between.length);
    }
  }

  /** Passes over text that tools put inside a value: quoting, colours, and the breaks in a wrapped line. */
  #skip(index: number, at: number, { bytes, end }: Decoding): void {
    if (isFiller(bytes, this.#pattern, index)) this.#visit(index, end);
    else if (bytes === '\x1b') {
      const [colour] = COLOUR.exec(this.#ahead(end, /^(\[[\d;]{0,20})?$/)) ?? [];
      if (colour) this.#visit(index, end + colour.length);
    } else if (isLineBreak(bytes) && mayWrap(this.#pattern, index, this.#input, at)) {
      const [indent = ''] = /^\n?[ \t]*/.exec(this.#ahead(end, /^\n?[ \t]*$/)) ?? [];
      this.#visit(index, end + indent.length);
      // The second half of an escaped CRLF.
      for (const second of decodingsAt(this.#text, end)) if (second.bytes === '\n') this.#visit(index, second.end);
    }
  }

  #advance(index: number, at: number): void {
    const { bytes, kind } = this.#pattern;
    if (index === bytes.length) {
      this.#end = Math.max(this.#end, kind === 'hex' ? this.#endOfRow(at) : at);
      return;
    }
    if (kind === 'token' && index >= SHORTENED_PREFIX) {
      const rest = this.#text.slice(at, at + ELLIPSIS.length);
      this.#needsMoreText ||= rest.length < ELLIPSIS.length && ELLIPSIS.startsWith(rest);
      if (index >= REVEALING_PREFIX || rest === ELLIPSIS) this.#end = Math.max(this.#end, at);
    }
    this.#visit(index, at);
  }

  /** A hex dump repeats each row's bytes as text at the row's end. */
  #endOfRow(at: number): number {
    if (!this.#text.slice(this.#start, at).includes(' ')) return at;
    const [row = ''] = /^[^\r\n]*/.exec(this.#ahead(at, /^[^\r\n]*$/)) ?? [];
    return /^[\da-f ]* [ -~]{1,18}$/i.test(row) && row.length < ROW_BYTES ? at + row.length : at;
  }

  /**
   * The bytes from `at` on. If the text ends within them and they match `unfinished`, the match waits for more text.
   */
  #ahead(at: number, unfinished: RegExp): Bytes {
    const bytes = this.#text.slice(at, at + ROW_BYTES);
    this.#needsMoreText ||= bytes.length < ROW_BYTES && unfinished.test(bytes);
    return bytes;
  }

  #visit(index: number, at: number): void {
    const span = at - this.#start;
    const key = span * this.#pattern.bytes.length + index;
    if (span > index * MAX_SPAN_PER_BYTE + MAX_EXTRA_BYTES || this.#seen.has(key)) return;
    this.#seen.add(key);
    this.#open.push([index, at]);
  }
}

/** How many of the pattern's bytes at `index` a decoding accounts for. */
function lengthMatched(decoding: Bytes, pattern: Pattern, index: number): number {
  const { bytes } = pattern;
  if (decoding === ANY_SYMBOL)
    return /^([\xc0-\xff][\x80-\xbf]*|[^\da-zA-Z])/.exec(bytes.slice(index, index + 4))?.[0].length ?? 0;
  if (decoding.length > 1) return bytes.startsWith(decoding, index) ? decoding.length : 0;
  return represents(decoding, bytes.charAt(index), pattern) ? 1 : 0;
}

/**
 * Whether a character can represent another. A web form writes a space as `+`, YAML folds a line at a space, and Python
 * prints JSON with single quotes.
 */
function represents(character: string, wanted: string, { kind }: Pattern): boolean {
  if (character === wanted) return true;
  if (wanted === ' ') return character === '+' || isSpace(character);
  return kind === 'json' && wanted === '"' && character === "'";
}

/** Whether a tool may have put this character before the pattern's byte at `index`. */
function isFiller(character: string, { bytes, kind }: Pattern, index: number): boolean {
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
