import type { Profile } from '../profile/profile.ts';
import { TIMES_TO_A_HABIT } from './habit.ts';
import { median } from './statistics.ts';

const CHANGES_NEEDED = 10;
const REMEMBERED_CHANGES = 60;
const USUAL_INTERVALS = 3;
/** A weekend that is known allows for Easter. */
const LONGER_THAN_ANY_REST = 2.25;
const REST_BY_CHANCE = 0.0002;

/** One change: the time and the runs since the one before, and for how long of that time it was seen to rest. */
type Beat = [ms: number, runs: number, restMs: number];

/** How something has been changing. */
export interface Rhythm {
  digest: string;
  changedAt: number;
  seenAt: number;
  /** The runs since it last changed. */
  repeats: number;
  beats: Beat[];
  /** The latest rests that raised an alarm. They are no part of the rhythm until they are a habit. */
  stalls: number[];
  isStalled: boolean;
}

export function newRhythm(digest: string, at: number): Rhythm {
  return { digest, changedAt: at, seenAt: at, repeats: 0, beats: [], stalls: [], isStalled: false };
}

/** Takes in one more run. Age alone stalls nothing: only what has kept up a rhythm can break it. */
export function advance(known: Rhythm, profile: Profile, at: number): Rhythm {
  const { digest } = profile;
  const { changedAt, seenAt, repeats, beats, stalls, isStalled } = known;
  if (digest === known.digest) {
    const resting = { ...known, seenAt: at, repeats: repeats + 1 };
    return { ...resting, isStalled: isStalled || hasStopped(resting, isCount(profile)) };
  }
  const rest = seenAt - changedAt;
  const beat: Beat = [at - changedAt, repeats + 1, rest];
  return {
    ...newRhythm(digest, at),
    beats: isStalled ? beats : [...beats, beat].slice(-REMEMBERED_CHANGES),
    stalls: isStalled ? [...stalls, rest].slice(-2 * TIMES_TO_A_HABIT) : stalls,
  };
}

export function usualInterval({ beats }: Rhythm): number {
  return median(beats.slice(-CHANGES_NEEDED).map(([ms]) => ms));
}

function hasStopped(rhythm: Rhythm, isCount: boolean): boolean {
  const { beats, stalls, repeats } = rhythm;
  if (beats.length < CHANGES_NEEDED) return false;
  const usualMs = usualInterval(rhythm);
  const usualRuns = median(beats.slice(-CHANGES_NEEDED).map(([, runs]) => runs));
  // Quick reruns add runs and no time; a machine that was off adds time and no runs. Neither is a rest.
  const late = beats.filter(([, runs, rest]) => runs >= 1.5 * usualRuns && rest >= usualMs / 2);
  // A count moves when something happens. If it has ever gone a while without, it may do so for good.
  if (isCount && (late.length > 0 || usualRuns > 1) && !isPeriodic(beats)) return false;

  const habitual = stalls.toSorted((a, b) => b - a)[TIMES_TO_A_HABIT - 1] ?? 0;
  const longest = Math.max(habitual, ...late.map(([, , rest]) => rest));
  const intervals = Math.max(
    USUAL_INTERVALS,
    usualMs > 0 ? (LONGER_THAN_ANY_REST * longest) / usualMs : 0,
    Math.log(REST_BY_CHANCE) / Math.log(late.length / beats.length),
  );
  // Half an interval is allowed for a schedule that does not keep exact time.
  return repeats >= intervals * usualRuns && rhythm.seenAt - rhythm.changedAt >= (intervals - 0.5) * usualMs;
}

/** Its rests are all of one length, as weekends are, or the hours between a daily source's changes. */
function isPeriodic(beats: Beat[]): boolean {
  const rests = beats.map(([, runs]) => runs).filter((runs) => runs > 1);
  return rests.length > 1 && Math.min(...rests) > 2 && Math.max(...rests) <= 1.25 * Math.min(...rests);
}

/** So little that it can stay the same by chance. */
export function isCount({ format, fields, rows, bytes }: Profile): boolean {
  if (format === 'text') return rows === 1 && bytes < 100;
  return format !== 'binary' && fields.reduce((sum, { types }) => sum + (types.number ?? 0), 0) <= 3 && bytes < 300;
}
