import { formatNumber, median, runToRunNoise } from '../model/arithmetic.ts';
import { oriented, type Readings, WEEK, withReading } from './history/readings.ts';
import type { Check, MetricFacts } from './rule.ts';

/** With fewer readings than this, a metric that is still improving could look flat. */
const RUNS_NEEDED = 10;

interface Memory extends Readings {
  /** The level at which it stopped. */
  stoppedAt?: number | undefined;
}

/** With code unchanged, a metric has stopped short of its target. */
export const outcomeFlat: Check<MetricFacts, Memory> = (seen, known) => {
  const { name, goal, target } = seen;
  const readings = withReading(seen, known);
  if (target === undefined) return { memory: readings, alarms: [] };

  const values = readings.values.slice(-2 * WEEK);
  const level = median(values.slice(-WEEK));
  const lacking = oriented(target, goal) - level;
  const previous = known?.goal === goal ? known.stoppedAt : undefined;
  const isMovingAgain =
    previous !== undefined && level - previous > Math.max(3 * runToRunNoise(values), lacking * 0.25);
  const stoppedAt =
    lacking <= 0 || isMovingAgain ? undefined : (previous ?? plateau(readings.values, oriented(target, goal)));
  if (stoppedAt === undefined) return { memory: readings, alarms: [] };

  const after = formatNumber(oriented(level, goal));
  const message = `The metric "${name}" has stopped at about ${after}, short of its target of ${formatNumber(target)}.`;
  const advice = 'More of the same will not get there. Change what the step does, or the target.';
  return { memory: { ...readings, stoppedAt }, alarms: [{ severity: 'low', message, advice, after }] };
};

/** The level of the last runs, if none of them met the target and they are getting neither better nor worse. */
function plateau(all: number[], target: number): number | undefined {
  const values = all.slice(-2 * WEEK);
  if (values.length < RUNS_NEEDED || values.some((value) => value >= target)) return undefined;
  const gainOver = (runs: number[]): number =>
    median(runs.slice(-runs.length / 2)) - median(runs.slice(0, runs.length / 2));
  const level = median(values.slice(-WEEK));
  const week = values.slice(-WEEK);
  const climb = level - median(all.slice(-3 * WEEK, -WEEK));
  // After a clear climb, one level period is enough to show that the metric has stopped.
  const hasStopped = climb > 0 && Math.max(...week) - Math.min(...week) < climb * 0.15;
  if (hasStopped) return level;

  const gain = gainOver(values);
  const noise = runToRunNoise(values);
  // Slow progress is lost in the noise of a fortnight, so a noisy metric is given longer.
  const isNoisy = noise > Math.abs(target - level) * 0.1;
  if (isNoisy && (all.length < 3 * WEEK || gainOver(all) > noise)) return undefined;
  const isFalling = -gain > Math.max(noise, Math.abs(level) * 0.15);
  return gain <= noise && !isFalling ? level : undefined;
}
