import { quantile, rounded } from '../../model/arithmetic.ts';
import type { ColumnSummary, SampledCell, TableSummary } from '../../profile/statistics/table-summary.ts';
import type { Reading } from '../statistics.ts';
import type { ColumnSnapshot, TableSnapshot } from './snapshot.ts';

const DAY_SECONDS = 86_400;
const MIN_VALUES = 4;
/** An outlier is this many times larger or smaller than nearly all values of the previous run. */
const OUTLIER = 4;

/** Compares each column's values with those that it had before. This needs no key, so it works for batches too. */
export function compareValues(
  { name: table, sample, columns }: TableSummary,
  previous: TableSnapshot,
  at: number,
): Reading[] {
  const [now, before] = [new Map(sample.cells), new Map(previous.sample.cells)];
  return columns.flatMap((summary) => {
    const { name: column, type } = summary;
    const cells = now.get(column)?.filter((cell) => cell !== null) ?? [];
    const known = previous.columns.find(({ name }) => name === column);
    const statistics =
      type === 'time'
        ? movementOfTimes(summary, known, at)
        : type === 'number'
          ? outliersIn(cells, before.get(column) ?? [])
          : unfamiliarIn(cells, known);
    const rows = cells.length;
    return Object.entries(statistics).map(([statistic, value]) => ({
      table,
      column,
      statistic,
      value: rounded(value, 3),
      rows,
    }));
  });
}

function unfamiliarIn(cells: SampledCell[], known: ColumnSnapshot | undefined): Record<string, number> {
  const vocabulary = new Set<SampledCell>(known?.vocabulary);
  // A column with one value throughout labels the batch, and its label is judged as a category.
  if (vocabulary.size === 0 || new Set(cells).size < 2) return {};
  return { unfamiliar: cells.filter((cell) => !vocabulary.has(cell)).length / cells.length };
}

function outliersIn(cells: SampledCell[], earlier: SampledCell[]): Record<string, number> {
  const [now, before] = [sizesIn(cells), sizesIn(earlier)];
  // One or two values, such as the days of the month in a batch, make no range.
  if (now.length < MIN_VALUES || before.length < MIN_VALUES || new Set(before).size <= 2) return {};
  const [low, high] = [quantile(before, 0.02) / OUTLIER, quantile(before, 0.98) * OUTLIER];
  return { outliers: now.filter((size) => size < low || size > high).length / now.length };
}

function sizesIn(cells: SampledCell[]): number[] {
  return cells.flatMap((cell) => (typeof cell === 'number' && cell !== 0 ? Math.abs(cell) : [])).sort((a, b) => a - b);
}

function movementOfTimes(
  { statistics }: ColumnSummary,
  known: ColumnSnapshot | undefined,
  at: number,
): Record<string, number> {
  const { oldest, newest } = statistics;
  if (!known?.times || oldest === undefined || newest === undefined) return {};
  const [start, end] = [(oldest - known.times.oldest) / DAY_SECONDS, (newest - known.times.newest) / DAY_SECONDS];
  return {
    // One end alone moves when a record comes or goes, so both must have moved.
    daysBack: Math.max(0, Math.min(-start, -end)),
    daysAhead: Math.max(0, Math.min(start, end)),
    daysStill: end === 0 ? (at - known.times.advancedAt) / 1000 / DAY_SECONDS : 0,
  };
}
