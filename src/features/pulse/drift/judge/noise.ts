import { UNIT_MS } from '../../../../core/time/duration.ts';
import { mean } from '../../model/arithmetic.ts';
import { type Statistic, stabilized } from '../statistics.ts';
import type { History, Series } from './history.ts';

/**
 * A value is compared with those of two weeks, so that they include each day of the week twice and still follow a
 * trend.
 */
const NEIGHBOUR_RUNS = 14;
const NEIGHBOUR_MS = 2 * UNIT_MS.w;
/** The first runs have few others to be near, so their distances overstate the noise. */
const WARM_UP_RUNS = 7;

/** The chance of a false alarm that one run of one source is allowed, over all its statistics together. */
const FALSE_ALARM_BUDGET = 0.002;
/** Real feeds have heavy tails: a surprise k times the usual size is taken to be k to this power times rarer. */
const TAIL_EXPONENT = 5;
/** A change must also be this many times the largest surprise that the history holds. */
const BEYOND_LARGEST = 2;

export interface Point {
  at: number;
  value: number;
}

export function pointsOf({ times }: History, values: Series['values']): Point[] {
  return values
    .map((value, run) => ({ at: times[run], value }))
    .filter((point): point is Point => point.value !== null);
}

/** The values that the next may be expected to resemble: those of the last 14 runs or 14 days, whichever is more. */
export function neighboursIn(points: Point[]): number[] {
  const since = (points.at(-1)?.at ?? 0) - NEIGHBOUR_MS;
  return points.filter(({ at }, run) => run >= points.length - NEIGHBOUR_RUNS || at > since).map(({ value }) => value);
}

export function distance(statistic: Statistic, a: number, b: number): number {
  return Math.abs(stabilized(statistic, a) - stabilized(statistic, b));
}

export function nearest(statistic: Statistic, value: number, others: number[]): number {
  return others.reduce((best, other) =>
    distance(statistic, value, other) < distance(statistic, value, best) ? other : best,
  );
}

/**
 * How far a value must be from its nearest neighbour to be a fault. Each past run was some distance from the nearest
 * run before it: its surprise. A trend, a weekly pattern or a level that flips between two values all give small
 * surprises, so none needs a model of its own. The budget is shared among `tests` statistics, and a short history
 * gets a wider margin.
 */
export function allowedDistance(
  statistic: Statistic,
  history: History,
  family: Series['values'][],
  tests: number,
): number {
  const byTime = new Map<number, number>();
  for (const points of family.map((values) => pointsOf(history, values))) {
    const first = points.length >= 2 * WARM_UP_RUNS ? WARM_UP_RUNS : 1;
    for (const [run, { at, value }] of points.entries()) {
      if (run < first || history.breaks.includes(at)) continue;
      const surprise = distance(statistic, value, nearest(statistic, value, neighboursIn(points.slice(0, run))));
      byTime.set(at, Math.max(surprise, byTime.get(at) ?? 0));
    }
  }
  const surprises = [...byTime.values()].sort((a, b) => b - a);
  const [largest] = surprises;
  if (largest === undefined) return 0;
  const usual = mean(surprises.slice(0, Math.ceil(surprises.length / 4)));
  const margin = (tests / (FALSE_ALARM_BUDGET * (surprises.length + 1))) ** (1 / TAIL_EXPONENT);
  return Math.max(margin * usual, BEYOND_LARGEST * largest);
}

/** How many standard errors chance alone may move any of `tests` statistics, within the budget. */
export function allowedErrors(tests: number): number {
  return Math.sqrt(2 * Math.log(tests / FALSE_ALARM_BUDGET));
}
