import { median } from '../../model/arithmetic.ts';
import { detailOf, kindOf, type Reading, type Statistic } from '../statistics.ts';
import type { HistoryIndex } from './history.ts';
import { type Experience, hasSeenCalendar, RUNS_NEEDED } from './learning.ts';

/** A change of scale that is plain even in a single value, or with little history. */
const PLAIN_FACTOR = 8;
const FEW_ROWS = 5;
/** A measurement comes out whole whenever it is zero or at its limit, so the share with decimals swings by itself. */
const DECIMALS = { statistic: 'form:written with decimals', floor: 0.7 };
const FIXED_WITHIN = 0.02;
const DAY_MS = 86_400_000;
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

/** A list that has kept its length and its records for a whole day has no quiet hours, so its length need not wait a week. */
function isFixedList(reading: Reading, past: number[], { experience, index }: Evidence): boolean {
  if (reading.statistic !== 'rows' || experience.runs < RUNS_NEEDED.level) return false;
  const gone = index.valuesOf({ ...reading, statistic: 'went' });
  const isSteady =
    rangeOf(past) <= 1 + FIXED_WITHIN && gone.slice(1).every((share) => share !== null && share <= FIXED_WITHIN);
  return isSteady && experience.lastAt - experience.firstAt >= DAY_MS;
}

/** A size that has itself varied widely, as that of a few fires or orders does, has no plain change. */
function plainScaleFloor(past: number[], experience: Experience): number {
  return Math.max(hasSeenCalendar(experience) ? PLAIN_FACTOR : 3 * PLAIN_FACTOR, rangeOf(past) ** 2);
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
