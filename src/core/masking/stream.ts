import type { Bytes } from './escapes.ts';
import { LOOK_BEHIND } from './haystack.ts';
import type { Search } from './search.ts';

const MASK = '***';

/** Bytes that were taken out of a stream, and where their mask stands in what came out. One mask may have several. */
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

/** A filter that holds back only those bytes that may still turn out to begin a secret. */
export class MaskingStream implements Filter {
  readonly #search: Search | undefined;
  readonly #onCuts: ((cuts: Cut[]) => void) | undefined;
  readonly #secrets = new Map<string, string[]>();
  /** What is held back, from `#from` on, after a little of what came before it. */
  #text: Bytes = '';
  #from = 0;
  /** How much of what is held back is under the last mask already. */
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
    for (const { start, end, needle } of found) {
      this.#secrets.set(needle.names.join(' '), needle.names);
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

/** The bytes that went into a stream, from what came out and what was cut. */
export function putBack(masked: Buffer, cuts: Iterable<Cut>): Buffer {
  const parts: Buffer[] = [];
  let from = 0;
  for (const { at, bytes } of cuts) {
    parts.push(masked.subarray(from, Math.max(from, at)), bytes);
    from = at + MASK.length;
  }
  return Buffer.concat([...parts, masked.subarray(from)]);
}
