import { definitionOf, type Reading } from '../statistics.ts';
import type { HistoryIndex } from './history.ts';
import { RUNS_NEEDED } from './learning.ts';

/**
 * How many rows must break a rule. One odd row may be a slip at the source, two changed records may be corrections, and
 * a small share of a large table is not worth a notice.
 */
const LEAST_BROKEN = { rows: 2, changedRows: 3, share: 0.08 };
/** How unlikely the broken rows must be, if they were just the first of something rare. */
const CHANCE = 0.002;

/**
 * Whether several rows break a rule that every row of every remembered run has kept, such as "never negative". The
 * evidence is in all those earlier rows, so this works for a table that is too small to show a change of share.
 */
export function breaksInvariant(reading: Reading, past: number[], index: HistoryIndex): boolean {
  const [always] = past;
  const { mayBeInvariant, direction, group } = definitionOf(reading) ?? {};
  const isInvariant = (always === 0 || (always === 1 && direction !== 'up')) && past.every((value) => value === always);
  if (!mayBeInvariant || !isInvariant || past.length < RUNS_NEEDED.records) return false;
  const share = Math.abs(reading.value - always);
  const broken = Math.round(share * reading.rows);
  if (broken < LEAST_BROKEN[group === 'records' ? 'changedRows' : 'rows'] || share < LEAST_BROKEN.share) return false;
  if (isNearingZero(reading, index)) return false;

  const { all, distinct, newShare } = rowsSeen(reading, index);
  const chanceOf = (rows: number, earlier: number): number => (reading.rows / (reading.rows + earlier)) ** rows;
  // For new records, an earlier record counts as evidence once, however many runs listed it. For old records, it counts
  // in every run in which it kept the rule.
  const brokenOld = broken - Math.round(newShare * reading.rows);
  return chanceOf(broken, distinct) < CHANCE || chanceOf(brokenOld, all) < CHANCE;
}

/** A number that has been falling, as a temperature does in autumn, may well reach zero for the first time. */
function isNearingZero(reading: Reading, index: HistoryIndex): boolean {
  if (reading.statistic !== 'negative' && reading.statistic !== 'zero') return false;
  const sizes = index.valuesOf({ ...reading, statistic: 'median' }).map((median) => Math.abs(median ?? 0));
  return (sizes.at(-1) ?? 0) < Math.max(...sizes) / 2;
}

interface RowsSeen {
  /** All the rows that a statistic has been taken from. */
  all: number;
  /** Those whose record was new, or whose value had changed. */
  distinct: number;
  /** The largest share of new records in any run. Without a key, every record may be new. */
  newShare: number;
}

function rowsSeen(reading: Reading, index: HistoryIndex): RowsSeen {
  const { table, column } = reading;
  const [rows, came] = ['rows', 'came'].map((statistic) => index.valuesOf({ table, statistic }));
  const [blank, changed] = ['blank', 'changed'].map((statistic) => index.valuesOf({ table, column, statistic }));
  const newShares = came?.filter((share) => share !== null) ?? [];
  const seen = { all: 0, distinct: 0, newShare: newShares.length > 0 ? Math.max(...newShares) : 1 };
  for (const [run, value] of index.valuesOf(reading).entries()) {
    if (value === null) continue;
    const filled = (rows?.[run] ?? 0) * (1 - (blank?.[run] ?? 0));
    seen.all += filled;
    seen.distinct += filled * Math.min(1, (came?.[run] ?? 1) + (changed?.[run] ?? 0));
  }
  return seen;
}
