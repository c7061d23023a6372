import { randomUUID } from 'node:crypto';
import { latch } from '../../../core/latch.ts';
import { LIMITS } from '../../../core/limits.ts';
import { excerpt } from '../../turn/excerpt.ts';

/** Keeps the start and the end of any amount of output. */
export class CommandOutput {
  /** To be printed after the command's own output. It is left out of the text. */
  readonly endMark = randomUUID();
  readonly #end = latch();
  /** Resolves when the mark has come. */
  readonly ended = this.#end.opened;
  #text = '';
  #dropped = 0;

  readonly add = (piece: string): void => {
    this.#text += piece;
    if (this.#text.includes(this.endMark)) {
      this.#text = this.#text.replaceAll(this.endMark, '');
      this.#end.open();
    }
    const side = LIMITS.toolOutputBytes;
    if (this.#text.length < 4 * side) return;
    this.#dropped += this.#text.length - 2 * side;
    this.#text = this.#text.slice(0, side) + this.#text.slice(-side);
  };

  text(): string {
    return excerpt(this.#text.trimEnd(), LIMITS.toolOutputBytes, this.#dropped);
  }
}
