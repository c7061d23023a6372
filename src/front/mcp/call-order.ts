import { latch } from '../../core/latch.ts';

/**
 * Starts a client's calls in the order that they were sent. A client may send several at once, and the store may answer
 * their queries in any order. Without this, the end of a turn could overtake the failure that was reported first.
 */
export class CallOrder {
  #last = Promise.resolve();

  /** Waits for the calls before this one. Gives a function that lets the next one start, and must be called. */
  async enter(): Promise<() => void> {
    const earlier = this.#last;
    const { opened, open: letNextStart } = latch();
    this.#last = opened;
    await earlier;
    return letNextStart;
  }
}
