import { UNIT_MS } from '../../../../core/time/duration.ts';
import { median } from '../../model/arithmetic.ts';
import { detailOf, kindOf, type Reading, type Statistic } from '../statistics.ts';
import type { HistoryIndex } from './history.ts';
import { type Experience, hasSeenCalendar, RUNS_NEEDED } from './learning.ts';

/** A change of scale by this factor is clear even in a single value, or with little history. */
const PLAIN_FACTOR = 8;
/** Until a week has passed the factor is larger, because an ordinary weekend may change the scale too. */
const PLAIN_FACTOR_IN_FIRST_WEEK = 24;
/** With fewer rows than this, a share or an average depends on single rows, so only gross faults are reported. */
const FEW_ROWS = 5;
/**
 * The share of values with decimals needs a higher floor than other forms, because a measurement is a whole number
 * whenever it is zero or at its limit.
 */
const DECIMALS = { statistic: 'form:written with decimals', floor: 0.7 };
/** A list counts as fixed if no more than this share of its length or of its records changes between runs. */
const FIXED_WITHIN = 0.02;
/** The dates of a short list move back whenever its newest record leaves, but not this far. */
const SHORT_LIST = { rows: 10, daysBack: 180 };
/** Feeds grow in bursts more often than they shrink, and a count that already varies may burst much further. */
const ROWS_GROWTH_FLOOR = 1.4;
const CALENDAR_LABEL = /\d|^(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)/i;

export interface Evidence {
  index: HistoryIndex;
  experience: Experience;
}

/** The smallest change that this much history can call a fault. Infinity if the statistic cannot be judged yet. */
export function floorFor(statistic: Statistic, reading: Reading, past: number[], evidence: Evidence): number {
  const { experience, index } = evidence;
  const { value, rows } = reading;
  // Unchanged content is kept only once, so a history may be short although the source has had many runs.
  const isMeasuredEnough = past.length >= Math.min(RUNS_NEEDED.format, index.history.times.length);
  if (experience.runs < RUNS_NEEDED.format || !isMeasuredEnough || rows < (statistic.minRows ?? 0)) return Infinity;
  const isAtZero = value === 0 ? !past.includes(0) : past.every((earlier) => earlier === 0);
  const usualFloor = isAtZero ? (statistic.floorAtZero ?? statistic.floor) : statistic.floor;
  const floor = reading.statistic === DECIMALS.statistic ? DECIMALS.floor : usualFloor;
  const isLearnt = experience.runs >= RUNS_NEEDED.level && hasSeenCalendar(experience);
  switch (statistic.group) {
    case 'format':
      // A handful of values, such as occasional notes, can all take a new form by chance.
      return rows < FEW_ROWS && reading.column !== undefined && !isAlwaysMeasured(past, index) ? Infinity : floor;
    case 'level':
      if (kindOf(reading) === 'scale' && (!isLearnt || rows < FEW_ROWS)) return plainScaleFloor(past, experience);
      return isLearnt || isFixedList(reading, past, evidence)
        ? levelFloor(statistic, reading, past, floor, index)
        : Infinity;
    case 'records':
      return isLearnt && past.length >= RUNS_NEEDED.records - 1 ? recordsFloor(reading, past, floor) : Infinity;
  }
}

/**
 * Whether a list has kept its length and its records for a whole day. Such a list has no quiet hours, so its length is
 * judged before a week has passed.
 */
function isFixedList(reading: Reading, past: number[], { experience, index }: Evidence): boolean {
  if (reading.statistic !== 'rows' || experience.runs < RUNS_NEEDED.level) return false;
  const gone = index.valuesOf({ ...reading, statistic: 'went' });
  const isSteady =
    rangeOf(past) <= 1 + FIXED_WITHIN && gone.slice(1).every((share) => share !== null && share <= FIXED_WITHIN);
  return isSteady && experience.lastAt - experience.firstAt >= UNIT_MS.d;
}

/**
 * The floor for a scale with little evidence. It is higher if the scale has varied widely, as that of a few orders
 * does.
 */
function plainScaleFloor(past: number[], experience: Experience): number {
  return Math.max(hasSeenCalendar(experience) ? PLAIN_FACTOR : PLAIN_FACTOR_IN_FIRST_WEEK, rangeOf(past) ** 2);
}

function levelFloor(
  statistic: Statistic,
  reading: Reading,
  past: number[],
  floor: number,
  index: HistoryIndex,
): number {
  const kind = kindOf(reading);
  if ((reading.rows < FEW_ROWS && kind !== 'rows') || (kind === 'category' && isBatchLabel(reading, index)))
    return Infinity;
  const isGrowth = kind === 'rows' && reading.value > Math.max(...past);
  const least = isGrowth ? Math.max(ROWS_GROWTH_FLOOR, rangeOf(past.slice(-RUNS_NEEDED.records)) ** 2) : floor;
  if (past.length >= RUNS_NEEDED.format) return least;
  // A source that rarely changes has not shown how much an ordinary change moves it.
  return statistic.scale === 'ratio' ? Math.max(1.8, least) : 2 * least;
}

function recordsFloor(reading: Reading, past: number[], floor: number): number {
  const kind = kindOf(reading);
  if (kind === 'daysStill' && (median(past) > 0 || reading.rows < SHORT_LIST.rows)) return Infinity;
  return kind === 'daysBack' && reading.rows < SHORT_LIST.rows ? SHORT_LIST.daysBack : floor;
}

/** One value throughout, such as `March` or `v2.1`, names the batch and is bound to change. */
function isBatchLabel(reading: Reading, index: HistoryIndex): boolean {
  const last = index.valuesOf(reading).at(-1) ?? 0;
  return Math.abs(reading.value - last) === 1 && CALENDAR_LABEL.test(detailOf(reading));
}

function rangeOf(sizes: number[]): number {
  return Math.max(...sizes) / (Math.min(...sizes) || 1);
}

function isAlwaysMeasured(past: number[], { history }: HistoryIndex): boolean {
  return past.length >= Math.max(RUNS_NEEDED.records, history.times.length - 1);
}
