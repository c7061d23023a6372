import { UNIT_MS } from '../../../../core/time/duration.ts';
import { BACK_TO_BACK_MS } from '../../drift/judge/learning.ts';
import { median } from '../../model/arithmetic.ts';
import type { MetricFacts } from '../rule.ts';

/** The readings in a week. There is at most one reading a day, however often the job is scheduled. */
export const WEEK = 7;
const REMEMBERED_READINGS = 5 * WEEK;
/** A run that comes within this share of the usual interval is a rerun. Its value replaces the last reading. */
const RERUN = 0.1;

/** A metric's latest values under the same code, each with its sign set so that more is better. */
export interface Readings {
  goal: MetricFacts['goal'];
  values: number[];
  /** When the last few runs were. */
  times: number[];
  /** For a job that runs several times a day: the day so far, whose mean becomes the next reading. */
  today?: { since: number; sum: number; runs: number };
}

export function oriented(value: number, goal: MetricFacts['goal']): number {
  return goal === 'up' ? value : -value;
}

export function withReading({ value: given, goal, at, isCodeNew }: MetricFacts, known: Readings | undefined): Readings {
  const value = oriented(given, goal);
  const before: Readings = known?.goal === goal && !isCodeNew ? known : { goal, values: [], times: [] };
  const { values, today } = before;
  const usual = median(before.times.slice(1).map((time, index) => time - (before.times[index] as number)));
  const isRerun = before.times.length > 2 && at - (before.times.at(-1) as number) < usual * RERUN;
  const times = isRerun ? before.times : [...before.times, at].slice(-WEEK);
  const adding = (reading: number): number[] => [...values, reading].slice(-REMEMBERED_READINGS);

  const isFrequent = usual >= BACK_TO_BACK_MS && usual < 0.75 * UNIT_MS.d;
  if (!isFrequent) return { goal, times, values: isRerun ? values.with(-1, value) : adding(value) };
  const isSameDay = today !== undefined && at - today.since < UNIT_MS.d - usual / 2;
  if (isSameDay) return { goal, times, values, today: { ...today, sum: today.sum + value, runs: today.runs + 1 } };
  return {
    goal,
    times,
    values: today ? adding(today.sum / today.runs) : values,
    today: { since: at, sum: value, runs: 1 },
  };
}
