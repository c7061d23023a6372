import { CountersignError } from '../../core/errors.ts';
import type { Store, Writer } from './store.ts';

/** This bounds how long one group keeps other writers waiting. */
const WRITES_PER_COMMIT = 50;

interface Waiting {
  work(tx: Writer): Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/**
 * Commits the writes that are waiting in one transaction, in order, so that they share one sync of the disk. No caller
 * learns its result before that commit. A write that refuses is undone alone, and any other error fails its whole group.
 */
export class GroupCommit {
  readonly #store: Store;
  readonly #prepare: () => Promise<void>;
  readonly #waiting: Waiting[] = [];
  #isCommitting = false;

  /** `prepare` is awaited before each transaction. The writes that come meanwhile make up the next group. */
  constructor(store: Store, prepare: () => Promise<void>) {
    this.#store = store;
    this.#prepare = prepare;
  }

  write<T>(work: (tx: Writer) => Promise<T>): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      this.#waiting.push({ work, resolve, reject });
      if (!this.#isCommitting) void this.#commitAll();
    });
  }

  async #commitAll(): Promise<void> {
    this.#isCommitting = true;
    while (this.#waiting.length > 0) {
      const group = this.#waiting.splice(0, WRITES_PER_COMMIT);
      try {
        await this.#prepare();
        for (const reply of await this.#store.write((tx) => doEach(tx, group))) reply();
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    this.#isCommitting = false;
  }
}

/** Returns, for each write, a function that gives its caller the result. */
async function doEach(tx: Writer, group: Waiting[]): Promise<(() => void)[]> {
  const replies: (() => void)[] = [];
  for (const { work, resolve, reject } of group) {
    try {
      const value = await tx.withSavepoint(work);
      replies.push(() => resolve(value));
    } catch (error) {
      if (!(error instanceof CountersignError) || error.kind === 'host') throw error;
      replies.push(() => reject(error));
    }
  }
  return replies;
}
