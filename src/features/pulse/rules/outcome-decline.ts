import { formatNumber, median, runToRunNoise } from '../model/arithmetic.ts';
import { oriented, type Readings, WEEK, withReading } from './history/readings.ts';
import type { Check, MetricFacts } from './rule.ts';

/** A metric has declined once it is worse by this share, and has recovered once it is half of the way back. */
export const WORSE_BY = 0.3;
/** The readings that are needed before the last week, to give a level to compare it with. */
const EARLIER_RUNS = 5;
/**
 * How far a fall must exceed the noise, in standard deviations. A short history gives only a rough idea of its noise,
 * and so needs more. A week in which every day is worse than the same day of the week before needs less.
 */
const BEYOND_NOISE = { short: 4, long: 3, dayByDay: 1.75 };
/**
 * A slow decline never shows between two weeks. It is reported once several weeks in a row have each been worse by
 * `each`, and together by `total`.
 */
const EROSION = { weeks: 4, each: 0.05, total: 1.5 * WORSE_BY };
/** Whole numbers can stay the same for days and so show no noise, although a step of one is ordinary. */
const MIN_NOISE_OF_COUNTS = 0.4;
/** A metric that has been zero this often has days with nothing to count. */
const USUAL_ZEROS = 2;

interface Memory extends Readings {
  /** The level that it fell from. It stays until the metric is back, so that a lasting fall does not become normal. */
  fellFrom?: number | undefined;
}

/** With code unchanged, a metric has moved the wrong way. Medians of seven readings ignore weekends and odd days. */
export const outcomeDecline: Check<MetricFacts, Memory> = (seen, known) => {
  const { name, goal, target } = seen;
  const readings = withReading(seen, known);
  const level = median(readings.values.slice(-WEEK));
  const isEnough = target !== undefined && level >= oriented(target, goal);
  const previous = known?.goal === goal ? known.fellFrom : undefined;
  const isBack = previous !== undefined && previous - level <= (Math.abs(previous) * WORSE_BY) / 2;
  const fellFrom = isEnough || isBack ? undefined : (previous ?? fall(withoutUsualZeros(readings)));
  if (fellFrom === undefined) return { memory: readings, alarms: [] };

  const [before, after] = [fellFrom, level].map((value) => formatNumber(oriented(value, goal))) as [string, string];
  const message = `The metric "${name}" should go ${goal}, and has ${goal === 'up' ? 'fallen' : 'risen'} from about ${before} to ${after}, with no change of code to explain it.`;
  const advice = 'The step may no longer suit the world that it works on. Compare a recent run with an earlier one.';
  return { memory: { ...readings, fellFrom }, alarms: [{ severity: 'high', message, advice, before, after }] };
};

/** If zeros are usual for a metric, a few in one period are chance. Only a whole period of zeros is a fall. */
function withoutUsualZeros({ goal, values }: Readings): number[] {
  const [earlier, week] = [values.slice(0, -WEEK), values.slice(-WEEK)];
  if (goal === 'down' || earlier.filter((value) => value === 0).length < USUAL_ZEROS) return values;
  const isSome = (value: number): boolean => value !== 0;
  return [...earlier.filter(isSome), ...(week.some(isSome) ? week.filter(isSome) : week)];
}

/** The level that the last week has fallen from, if it has: at once, or a little every week. */
function fall(values: number[]): number | undefined {
  const earlier = values.slice(0, -WEEK);
  if (earlier.length < EARLIER_RUNS) return undefined;
  const week = (ago: number): number => median(values.slice(-WEEK * (ago + 1), -WEEK * ago || undefined));
  const floor = values.every(Number.isInteger) ? MIN_NOISE_OF_COUNTS : 0;
  const isWorseEveryDay =
    earlier.length >= WEEK && values.slice(-WEEK).every((value, day) => value < (earlier.at(day - WEEK) as number));
  const margin = isWorseEveryDay ? 'dayByDay' : earlier.length < 2 * WEEK ? 'short' : 'long';
  const noise = Math.max(floor, runToRunNoise(earlier)) * BEYOND_NOISE[margin];
  const isWorse = (from: number, by: number): boolean =>
    from - week(0) > noise && from - week(0) >= Math.abs(from) * by;

  // The end of an unusually good period is not a fall, so the period before it is taken into account.
  const from = earlier.length >= 2 * WEEK ? Math.min(week(1), Math.max(week(2), median(earlier))) : week(1);
  if (isWorse(from, WORSE_BY)) return from;
  if (values.length < WEEK * (EROSION.weeks + 1)) return undefined;
  const weeks = Array.from({ length: EROSION.weeks }, (_, ago) => ago);
  const isEroding = weeks.every((ago) => week(ago + 1) - week(ago) > Math.abs(week(ago + 1)) * EROSION.each);
  return isEroding && isWorse(week(EROSION.weeks), EROSION.total) ? week(EROSION.weeks) : undefined;
}
