import { type Boot, type Clock, clockJump, readClock, type Uptime } from '../../../core/time/clock.ts';
import { systemClock } from '../../clock.ts';
import type { Connections } from './connections.ts';

const REFRESH_MS = 10_000;
const MAX_ROUND_TRIP_MS = 500;

/** The database's time, so that a deadline is the same moment for every machine whatever its own clock says. */
export class DatabaseClock implements Clock {
  readonly #connections: Connections;
  #offset: number | undefined;
  /** This machine's boot, by its own clock, when the offset was measured. */
  #boot: Boot | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(connections: Connections) {
    this.#connections = connections;
  }

  now(): number {
    const { now, boot } = readClock(systemClock);
    // If this machine's clock has been set since the offset was measured, the database's has not moved with it.
    return now + (this.#offset ?? 0) - (clockJump(this.#boot, boot) ?? 0);
  }

  /** Postgres has no monotonic clock, so each machine checks the database's time against its own uptime. */
  uptime(): Uptime | undefined {
    return systemClock.uptime?.();
  }

  async start(): Promise<void> {
    await this.#connections.rows('select');
    await this.#measure();
    this.#timer = setInterval(() => this.#measure().catch(() => {}), REFRESH_MS).unref();
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  /**
   * Measures the offset as if the reply took no time. That makes the clock slightly slow, so nothing falls due early.
   */
  async #measure(): Promise<void> {
    const asked = Date.now();
    const [row] = await this.#connections.rows<{ ms: number }>(
      'select floor(extract(epoch from clock_timestamp()) * 1000) as ms',
    );
    const { now: answered, boot } = readClock(systemClock);
    if (!row || (this.#offset !== undefined && Math.abs(answered - asked) > MAX_ROUND_TRIP_MS)) return;
    this.#offset = row.ms - answered;
    this.#boot = boot;
  }
}
