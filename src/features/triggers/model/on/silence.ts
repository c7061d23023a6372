const MINUTE_MS = 60_000;
const WEEK_MS = 7 * 24 * 60 * MINUTE_MS;

/** A history shorter than this is one burst, however even it is. */
const MIN_HISTORY_MS = 10 * MINUTE_MS;
const MIN_SILENCE_MS = 15 * MINUTE_MS;
const MIN_STEADY_GAPS = 5;
const MIN_UNEVEN_GAPS = 10;
/** The share of its history that a steady source spends in gaps of about the same length. */
const STEADY_SHARE = 0.8;

export interface Silence {
  lastAt: number;
  longestGapMs: number;
}

/**
 * Whether a source that used to fire regularly has stopped. `recorded` has the times of its events, oldest first.
 *
 * A steady source, whose gaps are alike, is silent after three of its longest gaps. An uneven one is judged only after a
 * week, so that its nights and a weekend are known, and is then silent after two.
 */
export function findSilence(recorded: number[], now: number): Silence | undefined {
  // An event from a time when the clock was far ahead would otherwise hide every silence until that time comes.
  const arrivals = recorded.filter((at) => at <= now + MIN_SILENCE_MS);
  const [first = now, lastAt = now] = [arrivals[0], arrivals.at(-1)];
  const history = lastAt - first;
  if (history < MIN_HISTORY_MS) return undefined;
  const gaps = arrivals.slice(1).map((at, index) => at - (arrivals[index] as number));
  const longestGapMs = Math.max(...gaps);
  // Short gaps are left out, so that a batch of events counts as one arrival.
  const long = gaps.filter((gap) => gap >= longestGapMs / 2);
  const isSteady = long.length >= MIN_STEADY_GAPS && long.reduce((sum, gap) => sum + gap) >= STEADY_SHARE * history;
  if (!isSteady && (history < WEEK_MS || gaps.length < MIN_UNEVEN_GAPS)) return undefined;
  const allowed = Math.max(longestGapMs * (isSteady ? 3 : 2), MIN_SILENCE_MS);
  return now - lastAt > allowed ? { lastAt, longestGapMs } : undefined;
}
