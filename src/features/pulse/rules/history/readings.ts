import type { MetricFacts } from '../rule.ts';
import { median } from './statistics.ts';

export const WEEK = 7;
const REMEMBERED_READINGS = 5 * WEEK;
/** A run this much sooner than usual is a rerun, and says nothing new. */
const RERUN = 0.1;

/** A metric's latest values under the same code, each turned so that more is better. */
export interface Readings {
  goal: MetricFacts['goal'];
  values: number[];
  /** When the last few were taken. */
  times: number[];
}

export function oriented(value: number, goal: MetricFacts['goal']): number {
  return goal === 'up' ? value : -value;
}

export function withReading({ value, goal, at, isCodeNew }: MetricFacts, known: Readings | undefined): Readings {
  const { values, times }: Omit<Readings, 'goal'> =
    known?.goal === goal && !isCodeNew ? known : { values: [], times: [] };
  const usual = median(times.slice(1).map((time, index) => time - (times[index] as number)));
  const isRerun = times.length > 2 && at - (times.at(-1) as number) < usual * RERUN;
  if (isRerun) return { goal, values: values.with(-1, oriented(value, goal)), times };
  return {
    goal,
    values: [...values, oriented(value, goal)].slice(-REMEMBERED_READINGS),
    times: [...times, at].slice(-WEEK),
  };
}
