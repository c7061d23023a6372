/** The one source of time. Times are milliseconds since 1970. */
export interface Clock {
  now(): number;
  /**
   * Missing or undefined if the host cannot report its uptime. A change to the clock then cannot be told from time
   * passing.
   */
  uptime?(): Uptime | undefined;
}

/** How long a machine has been up. It counts sleep, and does not change when the clock is set. */
export interface Uptime {
  /** Differs between machines, and after a reboot. */
  bootId: string;
  ms: number;
}

/** When a machine started, according to the clock. `at` stays the same as time passes, and moves when the clock is set. */
export interface Boot {
  id: string;
  at: number;
}

export interface ClockReading {
  now: number;
  boot: Boot | undefined;
}

/** A smaller change is an ordinary correction, such as NTP makes. */
export const MIN_JUMP_MS = 60_000;

/** Store a reading's `boot` beside a time, and `clockJump` can later say whether the clock has been set since. */
export function readClock(clock: Clock): ClockReading {
  for (;;) {
    const before = clock.now();
    const uptime = clock.uptime?.();
    if (!uptime) return { now: before, boot: undefined };
    const now = clock.now();
    // Read again if the machine slept or the clock was set between these calls.
    if (Math.abs(now - before) < MIN_JUMP_MS / 10) return { now, boot: { id: uptime.bootId, at: now - uptime.ms } };
  }
}

/** How far the clock was set forward (or back, if negative) between two readings. Undefined if they cannot tell. */
export function clockJump(earlier: Boot | undefined, later: Boot | undefined): number | undefined {
  if (!earlier || earlier.id !== later?.id) return undefined;
  const jump = later.at - earlier.at;
  return Math.abs(jump) < MIN_JUMP_MS ? 0 : jump;
}

/**
 * The time at which a wait from `since` to `until` ends. If the clock has been set back by more than the length of the
 * wait, it ends now: a wait that began while the clock was a year ahead must not last a year.
 */
export function endOfWait(since: number, until: number, now: number): number {
  return since - now > Math.max(until - since, MIN_JUMP_MS) ? now : until;
}

export function isoTime(ms: number): string;
export function isoTime(ms: number | null | undefined): string | null;
export function isoTime(ms: number | null | undefined): string | null {
  return typeof ms === 'number' ? new Date(ms).toISOString() : null;
}
