/** Arrivals that are closer together than this belong to one burst. */
const GAP_MS = 250;
/** After this long a burst holds no run back, so that a steady stream of arrivals cannot starve its own runs. */
const MAX_HOLD_MS = 10_000;

/**
 * Tells a worker to start no run during a burst of requests whose senders give up after a few seconds. Runs and requests
 * share one thread, and a run can wait.
 */
export class Bursts {
  #startedAt = -Infinity;
  #latestAt = -Infinity;

  noteArrival(now = performance.now()): void {
    if (now - this.#latestAt >= GAP_MS) this.#startedAt = now;
    this.#latestAt = now;
  }

  /** A single arrival is no burst, so its run starts at once. */
  isHolding(now = performance.now()): boolean {
    return this.#latestAt > this.#startedAt && now - this.#latestAt < GAP_MS && now - this.#startedAt < MAX_HOLD_MS;
  }
}
