import { ANY_SYMBOL, type Bytes, isAlphanumeric, startsEscape } from './escapes.ts';
import { Haystack } from './haystack.ts';
import { matchEnd, secondCharacters, UNDECIDED } from './match.ts';
import { type Needle, needlesFor } from './needles.ts';

export interface Secret {
  /** Null for one that no workflow can name, such as a turn's token. */
  name: string | null;
  value: string;
}

/** A needle, with the names of the secrets that it is a part of. */
export interface NamedNeedle extends Needle {
  names: string[];
}

export interface Found {
  start: number;
  end: number;
  needle: NamedNeedle;
}

/** What a pair of bytes says of a match that would start with it. */
const POSSIBLE = 1;
const SEE_THIRD = 2;
const IF_WRAPPED = 3;

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
/** What may follow each character that starts an escape, whatever the secrets begin with. */
const AFTER_ESCAPE = { '%': '0123456789abcdefuABCDEFU', '\\': 'uUx0123\\%&', '&': `#%${LETTERS}` };

/** Looks for many secrets in one pass over a text. */
export class Search {
  readonly #byFirstByte: NamedNeedle[][] = Array.from({ length: 256 }, () => []);
  readonly #startingWithSymbol: NamedNeedle[] = [];
  /** Marks each pair of bytes that a match can begin with. Nearly all text is passed over by this alone. */
  readonly #pairs = new Uint8Array(256 * 256);
  /** The starts of the needles that begin with three letters or digits. */
  readonly #threes = new Set<number>();

  constructor(secrets: Secret[]) {
    for (const needle of namedNeedles(secrets)) {
      this.#byFirstByte[needle.bytes.charCodeAt(0)]?.push(needle);
      if (/^[^\da-z]/i.test(needle.bytes)) this.#startingWithSymbol.push(needle);
      const { bytes } = needle;
      const isPlain = /^[\da-z]{3}/i.test(bytes);
      this.#mark(bytes, isPlain ? secondCharacters(needle).slice(1) : secondCharacters(needle));
      if (isPlain) this.#markThree(bytes);
      for (const lineBreak of [0x0a, 0x0d]) this.#pairs[bytes.charCodeAt(0) * 256 + lineBreak] ||= IF_WRAPPED;
    }
    for (const { bytes } of this.#startingWithSymbol) this.#mark('\\', bytes < ' ' ? 'abeEfv' : bytes.charAt(0));
    for (const [first, seconds] of Object.entries(AFTER_ESCAPE)) this.#mark(first, seconds);
  }

  /**
   * The matches that start at `from` or later, in order. Unless the text `isWhole`, this stops at the first place
   * that only more text can decide, and gives it as `until`.
   */
  scan(text: Bytes, from: number, isWhole: boolean): { found: Found[]; until: number } {
    const haystack = new Haystack(text, isWhole);
    const found: Found[] = [];
    for (
      let start = this.#nextStart(haystack, from);
      start < text.length;
      start = this.#nextStart(haystack, start + 1)
    ) {
      if (haystack.isUnfinished(start)) return { found, until: start };
      const before = found.length;
      for (const needle of this.#candidates(haystack, start)) {
        const end = matchEnd(needle, haystack, start);
        if (end === UNDECIDED) return { found: found.slice(0, before), until: start };
        if (end > 0) found.push({ start, end, needle });
      }
    }
    return { found, until: text.length };
  }

  /** The last byte has no pair, so it is always tried. */
  #nextStart(haystack: Haystack, from: number): number {
    const { text } = haystack;
    const pairs = this.#pairs;
    const last = text.length - 1;
    let at = from;
    let pair = at < last ? text.charCodeAt(at) : 0;
    for (; at < last; at++) {
      pair = ((pair << 8) | text.charCodeAt(at + 1)) & 0xffff;
      const mark = pairs[pair];
      if (mark === 0) continue;
      if (mark === IF_WRAPPED && !haystack.isEncodedBefore(at + 1)) continue;
      if (mark !== SEE_THIRD || !isAlphanumeric(text.charAt(at + 2)) || this.#threes.has(threeAt(text, at))) break;
    }
    return at;
  }

  #candidates(haystack: Haystack, start: number): NamedNeedle[] {
    let candidates = this.#startingWith(haystack.text.charAt(start));
    if (!startsEscape(haystack.text[start])) return candidates;
    for (const { bytes } of haystack.readingsAt(start)) {
      const more = this.#startingWith(bytes);
      if (more.length > 0 && more !== candidates)
        candidates = candidates.length > 0 ? [...new Set([...candidates, ...more])] : more;
    }
    return candidates;
  }

  #startingWith(bytes: Bytes): NamedNeedle[] {
    return bytes === ANY_SYMBOL ? this.#startingWithSymbol : (this.#byFirstByte[bytes.charCodeAt(0)] ?? []);
  }

  #mark(first: Bytes, seconds: Bytes): void {
    for (const second of seconds) this.#pairs[first.charCodeAt(0) * 256 + second.charCodeAt(0)] = POSSIBLE;
  }

  #markThree(bytes: Bytes): void {
    this.#pairs[threeAt(bytes, 0) >> 8] ||= SEE_THIRD;
    this.#threes.add(threeAt(bytes, 0));
  }
}

function threeAt(text: Bytes, at: number): number {
  return (text.charCodeAt(at) << 16) | (text.charCodeAt(at + 1) << 8) | text.charCodeAt(at + 2);
}

function namedNeedles(secrets: Secret[]): Iterable<NamedNeedle> {
  const needles = new Map<string, NamedNeedle>();
  for (const { name, value } of secrets) {
    for (const needle of needlesFor(value)) {
      const key = `${needle.kind} ${needle.bytes}`;
      const named = needles.get(key) ?? { ...needle, names: [] };
      named.isDistinctive ||= needle.isDistinctive;
      if (name !== null && !named.names.includes(name)) named.names.push(name);
      needles.set(key, named);
    }
  }
  return needles.values();
}
