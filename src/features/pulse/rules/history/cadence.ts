import { UNIT_MS } from '../../../../core/time/duration.ts';
import { median } from '../../model/arithmetic.ts';
import type { Profile } from '../../profile/profile.ts';
import { RECURRENCES_UNTIL_NORMAL } from './occurrences.ts';

/** A source must have changed this often before it has a usual interval, and so before it can be stale. */
const CHANGES_NEEDED = 10;
const REMEMBERED_CHANGES = 60;
/** A pause must last at least this many usual intervals, so that one or two missed updates are not reported. */
const USUAL_INTERVALS = 3;
/**
 * A pause must be this many times the longest known one, so that a source that pauses at weekends may pause over
 * Easter.
 */
const LONGEST_PAUSE_FACTOR = 2.25;
/** For a source that is sometimes late, a pause must be less likely than this to be a series of late updates. */
const PAUSE_BY_CHANCE = 0.0002;
/** A table of this size that has changed in every run, for this many runs and this long, is stale after one run. */
const NEVER_RESTS = { rows: 10, changes: 25, ms: 3 * UNIT_MS.w };

/**
 * One change of content: the time and the runs since the previous change, and for how long the content was seen
 * unchanged.
 */
type Change = [ms: number, runs: number, restMs: number];

/** How something has been changing. */
export interface Cadence {
  digest: string;
  changedAt: number;
  seenAt: number;
  /** The runs since it last changed. */
  repeats: number;
  changes: Change[];
  /**
   * The lengths of the latest pauses that raised an alarm. They count as normal only once they have recurred several
   * times.
   */
  stalls: number[];
  isStalled: boolean;
}

export function newCadence(digest: string, at: number): Cadence {
  return { digest, changedAt: at, seenAt: at, repeats: 0, changes: [], stalls: [], isStalled: false };
}

/** Adds one run. Only a source with a record of regular changes can stall, so age alone raises nothing. */
export function advance(known: Cadence, profile: Profile, at: number): Cadence {
  const { digest } = profile;
  const { changedAt, seenAt, repeats, changes, stalls, isStalled } = known;
  if (digest === known.digest) {
    const resting = { ...known, seenAt: at, repeats: repeats + 1 };
    return {
      ...resting,
      isStalled: isStalled || hasMissedFirstChange(resting, profile) || hasStopped(resting, isCount(profile)),
    };
  }
  const rest = seenAt - changedAt;
  const change: Change = [at - changedAt, repeats + 1, rest];
  return {
    ...newCadence(digest, at),
    changes: isStalled ? changes : [...changes, change].slice(-REMEMBERED_CHANGES),
    stalls: isStalled ? [...stalls, rest].slice(-2 * RECURRENCES_UNTIL_NORMAL) : stalls,
  };
}

export function usualInterval({ changes }: Cadence): number {
  return median(changes.slice(-CHANGES_NEEDED).map(([ms]) => ms));
}

function hasMissedFirstChange(cadence: Cadence, { rows, tables }: Profile): boolean {
  const { changes, stalls, seenAt, changedAt } = cadence;
  if (!tables || rows < NEVER_RESTS.rows || changes.length < NEVER_RESTS.changes || stalls.length > 0) return false;
  const usualMs = usualInterval(cadence);
  // A rerun soon after a run finds nothing new, and is no pause.
  const hasRested = changes.some(([, , rest]) => rest >= usualMs / 2);
  const watchedMs = changes.reduce((sum, [ms]) => sum + ms, 0);
  return !hasRested && watchedMs >= NEVER_RESTS.ms && seenAt - changedAt >= 0.9 * usualMs;
}

function hasStopped(cadence: Cadence, isCount: boolean): boolean {
  const { changes, stalls, repeats } = cadence;
  if (changes.length < CHANGES_NEEDED) return false;
  const usualMs = usualInterval(cadence);
  const usualRuns = median(changes.slice(-CHANGES_NEEDED).map(([, runs]) => runs));
  // A pause must be long in both runs and time. Quick reruns add only runs, and a machine that was off adds only time.
  const late = changes.filter(([, runs, rest]) => runs >= 1.5 * usualRuns && rest >= usualMs / 2);
  // A count changes only when something happens. If it has ever paused irregularly, any pause may be legitimate.
  if (isCount && (late.length > 0 || usualRuns > 1) && !isPeriodic(changes)) return false;

  const recurringPause = stalls.toSorted((a, b) => b - a)[RECURRENCES_UNTIL_NORMAL - 1] ?? 0;
  const longest = Math.max(recurringPause, ...late.map(([, , rest]) => rest));
  const intervals = Math.max(
    USUAL_INTERVALS,
    usualMs > 0 ? (LONGEST_PAUSE_FACTOR * longest) / usualMs : 0,
    Math.log(PAUSE_BY_CHANCE) / Math.log(late.length / changes.length),
  );
  // Half an interval is allowed for a schedule that does not keep exact time.
  return repeats >= intervals * usualRuns && cadence.seenAt - cadence.changedAt >= (intervals - 0.5) * usualMs;
}

/** Whether all pauses have about the same length, as weekends do, or the hours between a daily source's changes. */
function isPeriodic(changes: Change[]): boolean {
  const rests = changes.map(([, runs]) => runs).filter((runs) => runs > 1);
  return rests.length > 1 && Math.min(...rests) > 2 && Math.max(...rests) <= 1.25 * Math.min(...rests);
}

/** Whether a source holds so little that it can stay the same by chance. */
export function isCount({ format, fields, rows, bytes }: Profile): boolean {
  if (format === 'text') return rows === 1 && bytes < 100;
  return format !== 'binary' && fields.reduce((sum, { types }) => sum + (types.number ?? 0), 0) <= 3 && bytes < 300;
}
