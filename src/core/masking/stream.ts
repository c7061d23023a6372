import type { Bytes } from './escapes.ts';
import { LOOK_BEHIND } from './scanned-text.ts';
import type { Found, Search } from './search.ts';
import { mayHaveUrl, scanUrlLogins, URL_PASSWORD } from './url-logins.ts';
import { scanUtf16, type Utf16, utf16Of } from './utf16.ts';

export const MASK = '***';
const UTF16_MASKS: Record<Utf16, Bytes> = { 'utf-16le': '*\0*\0*\0', 'utf-16be': '\0*\0*\0*' };

/**
 * Bytes that masking removed from a stream. `at` is the offset of their mask in the output. Several cuts may share one
 * mask.
 */
export interface Cut {
  at: number;
  bytes: Buffer;
}

interface Masked extends Found {
  /** What replaces the match, if not `MASK`. */
  mask?: Bytes;
}

export interface Filter {
  /** Whether anything has been masked so far. */
  readonly found: boolean;
  write(chunk: Buffer): Buffer;
  end(): Buffer;
}

/** Masks a stream. It buffers only the bytes that may still turn out to be the start of a secret. */
export class MaskingStream implements Filter {
  readonly #search: Search | undefined;
  readonly #onCuts: ((cuts: Cut[]) => void) | undefined;
  readonly #secrets = new Map<string, string[]>();
  readonly #distinctive = new Set<string>();
  /** The buffered bytes start at `#from`. The bytes before that were already written, and are kept for look-behind. */
  #text: Bytes = '';
  #from = 0;
  /** How many of the buffered bytes the last mask already covers. */
  #covered = 0;
  #written = 0;
  #lastMask = 0;
  /** The offset of `#text` in the input. It is kept even, so that `#text` starts at a UTF-16 code unit. */
  #offset = 0;
  #utf16: Utf16 | undefined;

  constructor(search: Search | undefined, onCuts?: (cuts: Cut[]) => void) {
    this.#search = search;
    this.#onCuts = onCuts;
  }

  get found(): boolean {
    return this.#secrets.size > 0;
  }

  /** For each thing that was masked, the names of the secrets that it is a part of. */
  get secrets(): string[][] {
    return [...this.#secrets.values()].filter((names) => names.length > 0);
  }

  /** The names of the secrets that were found in a form which is too unusual to be there by chance. */
  get distinctiveSecrets(): string[] {
    return [...this.#distinctive];
  }

  write(chunk: Buffer): Buffer {
    return this.#push(chunk, false);
  }

  end(): Buffer {
    return this.#push(Buffer.alloc(0), true);
  }

  #push(chunk: Buffer, isLast: boolean): Buffer {
    const data = Buffer.concat([Buffer.from(this.#text, 'latin1'), chunk]);
    const { found, until } = this.#scan(data, isLast);
    const cuts: Cut[] = [];
    let masked = '';
    let done = this.#from + this.#covered;
    for (const { start, end, pattern, mask = MASK } of found) {
      // A password that is part of a known secret goes by that secret's name.
      if (pattern === URL_PASSWORD && end <= done) continue;
      this.#secrets.set(pattern.names.join(' '), pattern.names);
      if (pattern.isDistinctive && pattern !== URL_PASSWORD)
        for (const name of pattern.names) this.#distinctive.add(name);
      // Matches that overlap share one mask, so that neither leaves a part showing.
      if (start >= done) {
        masked += data.toString('latin1', done, start);
        this.#lastMask = this.#written + masked.length;
        masked += mask;
      }
      if (end > done) cuts.push({ at: this.#lastMask, bytes: data.subarray(Math.max(start, done), end) });
      done = Math.max(done, end);
    }
    if (cuts.length > 0) this.#onCuts?.(cuts);
    const rest = data.subarray(done, Math.max(done, until));
    const dropped = Math.max(0, until - 2 * LOOK_BEHIND) & ~1;
    this.#offset += dropped;
    this.#from = until - dropped;
    this.#text = data.toString('latin1', dropped);
    this.#covered = Math.max(0, done - until);
    this.#written += masked.length + rest.length;
    return masked ? Buffer.concat([Buffer.from(masked, 'latin1'), rest]) : rest;
  }

  #scan(data: Buffer, isLast: boolean): { found: Masked[]; until: number } {
    const known = this.#search ? this.#scanForSecrets(this.#search, data, isLast) : { found: [], until: data.length };
    if (!mayHaveUrl(data)) return known;
    const { found, until } = scanUrlLogins(data.toString('latin1'), this.#from, known.until, isLast);
    return { found: inOrder([...known.found, ...found], until), until };
  }

  /** A stream that starts as UTF-16 is searched both decoded and as bytes, because a log can mix encodings. */
  #scanForSecrets(search: Search, data: Buffer, isLast: boolean): { found: Masked[]; until: number } {
    const text = data.toString('latin1');
    if (this.#offset === 0) {
      // A zero byte alone may be the first half of a secret's first character.
      if (text === '\0' && !isLast) return { found: [], until: 0 };
      this.#utf16 = utf16Of(data);
    }
    const plain = search.scan(text, this.#from, isLast);
    if (!this.#utf16) return plain;
    const decoded = scanUtf16(search, data, this.#utf16, this.#from, isLast);
    const mask = UTF16_MASKS[this.#utf16];
    const until = Math.min(plain.until, decoded.until);
    const found = [...decoded.found.map((match) => ({ ...match, mask })), ...plain.found];
    return { found: inOrder(found, until), until };
  }
}

function inOrder(found: Masked[], until: number): Masked[] {
  return found.filter(({ start }) => start < until).sort((a, b) => a.start - b.start);
}

/** Rebuilds the original bytes of a stream from its masked output and its cuts. */
export function restoreCuts(masked: Buffer, cuts: Iterable<Cut>): Buffer {
  const parts: Buffer[] = [];
  let from = 0;
  for (const { at, bytes } of cuts) {
    parts.push(masked.subarray(from, Math.max(from, at)), bytes);
    const isUtf16 = masked.toString('latin1', at, at + MASK.length) !== MASK;
    from = at + MASK.length * (isUtf16 ? 2 : 1);
  }
  return Buffer.concat([...parts, masked.subarray(from)]);
}
