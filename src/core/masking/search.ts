import { ANY_SYMBOL, type Bytes, isAlphanumeric, startsEscape } from './escapes.ts';
import { matchEnd, secondCharacters, UNDECIDED } from './match.ts';
import { type Pattern, patternsFor } from './patterns.ts';
import { ScannedText } from './scanned-text.ts';

export interface Secret {
  /** Null for one that no workflow can name, such as a turn's token. */
  name: string | null;
  value: string;
}

/** A pattern, with the names of the secrets that it is a part of. */
export interface NamedPattern extends Pattern {
  names: string[];
}

export interface Found {
  start: number;
  end: number;
  pattern: NamedPattern;
}

/**
 * The values in `#pairs`: a match may start with the pair, may do so depending on the third byte, or may do so only in
 * wrapped base64 or hex.
 */
const POSSIBLE = 1;
const SEE_THIRD = 2;
const IF_WRAPPED = 3;

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
/** What may follow each character that starts an escape, whatever the secrets begin with. */
const AFTER_ESCAPE = { '%': '0123456789abcdefuABCDEFU', '\\': 'uUx0123\\%&', '&': `#%${LETTERS}` };

/** Looks for many secrets in one pass over a text. */
export class Search {
  readonly #byFirstByte: NamedPattern[][] = Array.from({ length: 256 }, () => []);
  readonly #startingWithSymbol: NamedPattern[] = [];
  /** A table of the byte pairs that a match can begin with. This table alone rules out nearly all text. */
  readonly #pairs = new Uint8Array(256 * 256);
  /** The first three bytes of each pattern that begins with three letters or digits. */
  readonly #triples = new Set<number>();

  constructor(secrets: Secret[]) {
    for (const pattern of namedPatterns(secrets)) {
      this.#byFirstByte[pattern.bytes.charCodeAt(0)]?.push(pattern);
      if (/^[^\da-z]/i.test(pattern.bytes)) this.#startingWithSymbol.push(pattern);
      const { bytes } = pattern;
      const isPlain = /^[\da-z]{3}/i.test(bytes);
      this.#addPairs(bytes, isPlain ? secondCharacters(pattern).slice(1) : secondCharacters(pattern));
      if (isPlain) this.#addTriple(bytes);
      for (const lineBreak of [0x0a, 0x0d]) this.#pairs[bytes.charCodeAt(0) * 256 + lineBreak] ||= IF_WRAPPED;
    }
    for (const { bytes } of this.#startingWithSymbol) this.#addPairs('\\', bytes < ' ' ? 'abeEfv' : bytes.charAt(0));
    for (const [first, seconds] of Object.entries(AFTER_ESCAPE)) this.#addPairs(first, seconds);
  }

  /**
   * Finds the matches that start at `from` or later, in order. If more text may follow, this stops at the first
   * position that cannot be decided yet, and returns it as `until`.
   */
  scan(text: Bytes, from: number, isWhole: boolean): { found: Found[]; until: number } {
    const input = new ScannedText(text, isWhole);
    const found: Found[] = [];
    for (let start = this.#nextStart(input, from); start < text.length; start = this.#nextStart(input, start + 1)) {
      if (input.isUnfinished(start)) return { found, until: start };
      const before = found.length;
      for (const pattern of this.#candidates(input, start)) {
        const end = matchEnd(pattern, input, start);
        if (end === UNDECIDED) return { found: found.slice(0, before), until: start };
        if (end > 0) found.push({ start, end, pattern });
      }
    }
    return { found, until: text.length };
  }

  /** The next position at which a match could start. The last byte has no pair to look up, so it is always tried. */
  #nextStart(input: ScannedText, from: number): number {
    const { text } = input;
    const pairs = this.#pairs;
    const last = text.length - 1;
    let at = from;
    let pair = at < last ? text.charCodeAt(at) : 0;
    for (; at < last; at++) {
      pair = ((pair << 8) | text.charCodeAt(at + 1)) & 0xffff;
      const verdict = pairs[pair];
      if (verdict === 0) continue;
      if (verdict === IF_WRAPPED && !input.isEncodedBefore(at + 1)) continue;
      if (verdict !== SEE_THIRD || !isAlphanumeric(text.charAt(at + 2)) || this.#triples.has(tripleAt(text, at))) break;
    }
    return at;
  }

  #candidates(input: ScannedText, start: number): NamedPattern[] {
    let candidates = this.#startingWith(input.text.charAt(start));
    if (!startsEscape(input.text[start])) return candidates;
    for (const { bytes } of input.decodingsAt(start)) {
      const more = this.#startingWith(bytes);
      if (more.length > 0 && more !== candidates)
        candidates = candidates.length > 0 ? [...new Set([...candidates, ...more])] : more;
    }
    return candidates;
  }

  #startingWith(bytes: Bytes): NamedPattern[] {
    return bytes === ANY_SYMBOL ? this.#startingWithSymbol : (this.#byFirstByte[bytes.charCodeAt(0)] ?? []);
  }

  #addPairs(first: Bytes, seconds: Bytes): void {
    for (const second of seconds) this.#pairs[first.charCodeAt(0) * 256 + second.charCodeAt(0)] = POSSIBLE;
  }

  #addTriple(bytes: Bytes): void {
    this.#pairs[tripleAt(bytes, 0) >> 8] ||= SEE_THIRD;
    this.#triples.add(tripleAt(bytes, 0));
  }
}

function tripleAt(text: Bytes, at: number): number {
  return (text.charCodeAt(at) << 16) | (text.charCodeAt(at + 1) << 8) | text.charCodeAt(at + 2);
}

function namedPatterns(secrets: Secret[]): Iterable<NamedPattern> {
  const patterns = new Map<string, NamedPattern>();
  for (const { name, value } of secrets) {
    for (const pattern of patternsFor(value)) {
      const key = `${pattern.kind} ${pattern.bytes}`;
      const named = patterns.get(key) ?? { ...pattern, names: [] };
      named.isDistinctive ||= pattern.isDistinctive;
      if (name !== null && !named.names.includes(name)) named.names.push(name);
      patterns.set(key, named);
    }
  }
  return patterns.values();
}
