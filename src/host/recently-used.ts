/** A cache of a few values. When it is full, the one that was set longest ago is dropped. */
export class RecentlyUsed<T> {
  readonly #values = new Map<string, T>();
  readonly #size: number;

  constructor(size: number) {
    this.#size = size;
  }

  /** Removes a value and returns it, so that no other caller gets it while this one changes it. */
  take(key: string): T | undefined {
    const value = this.#values.get(key);
    this.#values.delete(key);
    return value;
  }

  set(key: string, value: T): void {
    this.#values.delete(key);
    this.#values.set(key, value);
    const [oldest = key] = this.#values.keys();
    if (this.#values.size > this.#size) this.#values.delete(oldest);
  }
}
