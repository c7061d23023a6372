import { type Bytes, type Decoding, decodingsAt, isUnfinishedEscape } from './escapes.ts';

/** How many bytes before a match the search looks at. */
export const LOOK_BEHIND = 32;
const AFTER_ENCODED_LINE = /(?<=[\w+/-]{32}|[\da-fA-F :]{32})/y;

/** The text that is being searched. It caches the decodings at one position, because many patterns are tried there. */
export class ScannedText {
  readonly text: Bytes;
  /** Whether the text is complete, rather than the part of a stream that has arrived so far. */
  readonly isWhole: boolean;
  #decodedAt = -1;
  #decodings: Decoding[] = [];

  constructor(text: Bytes, isWhole: boolean) {
    this.text = text;
    this.isWhole = isWhole;
  }

  decodingsAt(at: number): Decoding[] {
    if (at !== this.#decodedAt) this.#decodings = decodingsAt(this.text, at);
    this.#decodedAt = at;
    return this.#decodings;
  }

  /** Whether the text just before `at` looks like a line of base64 or of hex. */
  isEncodedBefore(at: number): boolean {
    AFTER_ENCODED_LINE.lastIndex = at;
    return AFTER_ENCODED_LINE.test(this.text);
  }

  /** Whether more text could change how the text at `at` is decoded. */
  isUnfinished(at: number): boolean {
    return !this.isWhole && (at >= this.text.length || isUnfinishedEscape(this.text, at));
  }
}
