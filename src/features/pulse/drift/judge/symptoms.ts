import { definitionOf, kindOf, type Reading, type ReadingId, type Statistic } from '../statistics.ts';
import { type Evidence, floorFor } from './floors.ts';
import type { HistoryIndex } from './history.ts';
import { breaksInvariant } from './invariants.ts';
import { hasCollapsed, hasSeenCalendar } from './learning.ts';
import { allowedDistance, allowedErrors, distance, nearest, neighboursIn, pointsOf } from './noise.ts';

/** In a column whose median is always at least this, a zero is likely to stand for a missing value. */
const FAR_FROM_ZERO = 20;
/** A list with fewer rows than this may have kept its length by chance, so it is not taken for a fixed list. */
const SHORT_LIST = 10;
/** A column of numbers is optional if at least this share of it was blank in every recent run. */
const USUAL_GAPS = 0.02;

/** A statistic that has left what its history allows. */
export interface Symptom extends ReadingId {
  value: number;
  /** The closest of its recent values, and their range. */
  nearest: number;
  usual: [low: number, high: number];
  /** It counts the gaps in a column of numbers that always has some. */
  isOptional?: true;
}

export function symptomsIn(readings: Reading[], evidence: Evidence): Symptom[] {
  return readings.flatMap((reading) => {
    const statistic = definitionOf(reading);
    const values = evidence.index.valuesOf(reading);
    // Most statistics are just as they were, and need no closer look.
    if (!statistic || values.at(-1) === reading.value) return [];
    const points = pointsOf(evidence.index.history, values);
    const neighbours = neighboursIn(points);
    if (neighbours.length === 0 || neighbours.includes(reading.value)) return [];
    const { table, column, value } = reading;
    const symptom: Symptom = {
      ...{ table, column, value, statistic: reading.statistic },
      nearest: nearest(statistic, value, neighbours),
      usual: [Math.min(...neighbours), Math.max(...neighbours)],
    };
    if (isOptionalMeasurement(symptom, evidence.index)) symptom.isOptional = true;
    const past = points.map((point) => point.value);
    if (reading.statistic === 'rows' && hasCollapsed(value, past, evidence.experience)) return symptom;
    if (hasSeenCalendar(evidence.experience) && breaksInvariant(reading, past, evidence.index)) return symptom;
    const isUnusual =
      isStable(statistic, symptom) &&
      isLargeEnough(statistic, symptom, floorFor(statistic, reading, past, evidence)) &&
      isBeyondChance(statistic, reading, symptom, evidence, readings.length);
    return isUnusual ? symptom : [];
  });
}

/** Numbers that always have gaps come from a source that sometimes has no answer. */
function isOptionalMeasurement(symptom: Symptom, index: HistoryIndex): boolean {
  const isGap = symptom.statistic === 'blank' || symptom.statistic === 'placeholder';
  const isNumber = (): boolean => index.valuesOf({ ...symptom, statistic: 'median' }).at(-1) !== null;
  return isGap && symptom.usual[0] >= USUAL_GAPS && isNumber();
}

/** More gaps in optional numbers are worth a finding, but a notice only once most of the numbers are gone. */
export function isMild({ isOptional, value, usual: [, high] }: Symptom): boolean {
  return isOptional === true && value - high < (1 - high) / 2;
}

function isStable({ stableWithin = Infinity, scale }: Statistic, { usual: [low, high] }: Symptom): boolean {
  return (scale === 'ratio' ? high / (low || 1) : high - low) <= stableWithin;
}

function isLargeEnough({ scale, direction }: Statistic, { value, nearest, usual }: Symptom, floor: number): boolean {
  if ((direction === 'up' && value < usual[1]) || (direction === 'down' && value > usual[0])) return false;
  if (floor === Infinity) return false;
  return scale === 'ratio' ? Math.max(value / nearest, nearest / value) >= floor : Math.abs(value - nearest) >= floor;
}

/** A change must be more than sampling explains, and more than the history's own surprises. */
function isBeyondChance(
  statistic: Statistic,
  reading: Reading,
  symptom: Symptom,
  { index }: Evidence,
  tests: number,
): boolean {
  const moved = distance(statistic, symptom.value, symptom.nearest);
  if (moved < allowedErrors(tests) * standardErrorOf(statistic, reading, symptom, index)) return false;
  const family = [index.valuesOf(reading), ...(statistic.isFamily ? index.familyOf(reading) : [])];
  return moved > allowedDistance(statistic, index.history, family, tests);
}

function standardErrorOf(
  statistic: Statistic,
  reading: Reading,
  { nearest, usual: [low, high] }: Symptom,
  index: HistoryIndex,
): number {
  const kind = kindOf(reading);
  // On the arcsine scale, a share's standard error is 0.5 / √rows at every level.
  if (statistic.scale === 'share')
    return (high === 0 && isDefect(reading, index) ? 0.28 : 0.5) / Math.sqrt(reading.rows);
  if (kind === 'scale') {
    // A fault in some of the rows widens this run's own spread, which must not excuse it.
    const spreads = index.valuesOf({ ...reading, statistic: 'scaleSpread' }).filter((spread) => spread !== null);
    return Math.min(reading.standardError ?? 0, Math.max(0, ...spreads) / Math.sqrt(reading.rows));
  }
  if (kind !== 'rows') return reading.standardError ?? 0;
  // Records that arrive at random vary by the square root of their number. A fixed list varies far less.
  const deviation = Math.sqrt(Math.max(1, nearest));
  return (high - low >= deviation ? 0.8 : high > low || nearest < SHORT_LIST ? 0.25 : 0.12) / deviation;
}

/** Whether a statistic counts a defect. One that has never occurred before is reported from only a few rows. */
function isDefect(reading: Reading, index: HistoryIndex): boolean {
  const kind = kindOf(reading);
  if (kind !== 'zero') return kind === 'duplicates' || kind === 'placeholder';
  return index
    .valuesOf({ ...reading, statistic: 'median' })
    .every((median) => median === null || median >= FAR_FROM_ZERO);
}
