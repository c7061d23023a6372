import type { Bytes } from './escapes.ts';
import { LOOK_BEHIND } from './scanned-text.ts';
import type { Search } from './search.ts';

export const MASK = '***';

/**
 * Bytes that masking removed from a stream. `at` is the offset of their mask in the output. Several cuts may share one
 * mask.
 */
export interface Cut {
  at: number;
  bytes: Buffer;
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
  /** The buffered bytes start at `#from`. The bytes before that were already written, and are kept for look-behind. */
  #text: Bytes = '';
  #from = 0;
  /** How many of the buffered bytes the last mask already covers. */
  #covered = 0;
  #written = 0;
  #lastMask = 0;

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

  write(chunk: Buffer): Buffer {
    return this.#search ? this.#push(this.#search, chunk, false) : chunk;
  }

  end(): Buffer {
    const nothing = Buffer.alloc(0);
    return this.#search ? this.#push(this.#search, nothing, true) : nothing;
  }

  #push(search: Search, chunk: Buffer, isLast: boolean): Buffer {
    const data = Buffer.concat([Buffer.from(this.#text, 'latin1'), chunk]);
    const text = data.toString('latin1');
    const { found, until } = search.scan(text, this.#from, isLast);
    const cuts: Cut[] = [];
    let masked = '';
    let done = this.#from + this.#covered;
    for (const { start, end, pattern } of found) {
      this.#secrets.set(pattern.names.join(' '), pattern.names);
      // Matches that overlap share one mask, so that neither leaves a part showing.
      if (start >= done) {
        masked += text.slice(done, start);
        this.#lastMask = this.#written + masked.length;
        masked += MASK;
      }
      if (end > done) cuts.push({ at: this.#lastMask, bytes: data.subarray(Math.max(start, done), end) });
      done = Math.max(done, end);
    }
    if (cuts.length > 0) this.#onCuts?.(cuts);
    const rest = data.subarray(done, Math.max(done, until));
    this.#from = Math.min(until, LOOK_BEHIND);
    this.#text = data.toString('latin1', until - this.#from);
    this.#covered = Math.max(0, done - until);
    this.#written += masked.length + rest.length;
    return masked ? Buffer.concat([Buffer.from(masked, 'latin1'), rest]) : rest;
  }
}

/** Rebuilds the original bytes of a stream from its masked output and its cuts. */
export function restoreCuts(masked: Buffer, cuts: Iterable<Cut>): Buffer {
  const parts: Buffer[] = [];
  let from = 0;
  for (const { at, bytes } of cuts) {
    parts.push(masked.subarray(from, Math.max(from, at)), bytes);
    from = at + MASK.length;
  }
  return Buffer.concat([...parts, masked.subarray(from)]);
}
