import { type Bytes, isUnfinishedEscape, type Reading, readingsAt } from './escapes.ts';

/** How far before a match the text is looked at. */
export const LOOK_BEHIND = 32;
const AFTER_ENCODED_LINE = /(?<=[\w+/-]{32}|[\da-fA-F :]{32})/y;

/** A text that is being searched. Many needles are tried at one place, so it remembers how that place reads. */
export class Haystack {
  readonly text: Bytes;
  /** No more text will follow. */
  readonly isWhole: boolean;
  #readAt = -1;
  #readings: Reading[] = [];

  constructor(text: Bytes, isWhole: boolean) {
    this.text = text;
    this.isWhole = isWhole;
  }

  readingsAt(at: number): Reading[] {
    if (at !== this.#readAt) this.#readings = readingsAt(this.text, at);
    this.#readAt = at;
    return this.#readings;
  }

  /** Whether the text just before `at` looks like a line of base64 or of hex. */
  isEncodedBefore(at: number): boolean {
    AFTER_ENCODED_LINE.lastIndex = at;
    return AFTER_ENCODED_LINE.test(this.text);
  }

  /** Whether more text could change how the place `at` reads. */
  isUnfinished(at: number): boolean {
    return !this.isWhole && (at >= this.text.length || isUnfinishedEscape(this.text, at));
  }
}
