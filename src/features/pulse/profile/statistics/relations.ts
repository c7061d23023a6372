import { mean, rounded, standardDeviation } from '../../model/arithmetic.ts';
import type { MeasuredColumn } from './summarize-column.ts';
import type { SampledCell } from './table-summary.ts';

/** Each column's size is compared with this many of the next ones, so that a profile grows only linearly with the columns. */
const NEIGHBOURS = 2;
const MIN_COMPARED = 3;
const MIN_RANKS = 8;
/** A column of nearly unique values has a link only in the runs in which some happen to repeat. */
const MIN_REPEATS = 12;
/** A column that nearly always has one value agrees with any other. */
const NEARLY_CONSTANT = 0.9;

/** A column, prepared so that relating it to another takes one pass over the rows. */
interface Relatable {
  cells: SampledCell[];
  /** Pairs of rows that hold the same value. */
  repeats: [number, number][];
  /** The chance that any two rows hold the same value. */
  chance: number;
  ranks: number[] | undefined;
}

/**
 * Adds the statistics that relate a column to the others. They show values that have moved to other rows or columns,
 * which leaves each column's own statistics as they were.
 */
export function addRelations(columns: MeasuredColumn[]): void {
  const relatables = columns.map(({ cells }) => relatable(cells));
  for (const [index, { summary, cells }] of columns.entries()) {
    const own = relatables[index] as Relatable;
    const strengths = relatables.flatMap((other) =>
      other === own ? [] : [agreement(own, other), agreement(other, own), correlation(own, other)],
    );
    const measured = strengths.filter((strength) => strength !== undefined);
    const canShowLink = own.chance < NEARLY_CONSTANT && (own.ranks || own.repeats.length >= MIN_REPEATS);
    if (measured.length > 0 && canShowLink) summary.statistics.related = rounded(Math.max(0, ...measured), 2);

    const sameType = columns.slice(index + 1).filter((other) => other.summary.type === summary.type);
    for (const other of sameType.slice(0, NEIGHBOURS)) {
      const above = shareAbove(cells, other.cells);
      if (above !== undefined) summary.statistics[`above:${other.summary.name}`] = rounded(above, 3);
    }
  }
}

function relatable(cells: SampledCell[]): Relatable {
  const seen = new Map<SampledCell, { row: number; times: number }>();
  const repeats: Relatable['repeats'] = [];
  let [filled, equalPairs] = [0, 0];
  for (const [row, cell] of cells.entries()) {
    if (cell === null) continue;
    const last = seen.get(cell);
    if (last) repeats.push([last.row, row]);
    filled++;
    equalPairs += last?.times ?? 0;
    seen.set(cell, { row, times: (last?.times ?? 0) + 1 });
  }
  const chance = filled > 1 ? equalPairs / ((filled * (filled - 1)) / 2) : 1;
  return { cells, repeats, chance, ranks: standardRanks(cells) };
}

/** Ranks with a mean of 0 and a standard deviation of 1, and 0 for a blank. Undefined unless there are several numbers. */
function standardRanks(cells: SampledCell[]): number[] | undefined {
  const sorted = cells.filter((cell) => typeof cell === 'number').sort((a, b) => a - b);
  const rankOf = new Map<SampledCell, number>(sorted.map((value, rank) => [value, rank]));
  if (rankOf.size < MIN_RANKS) return undefined;
  const ranks = sorted.map((value) => rankOf.get(value) as number);
  const [centre, deviation] = [mean(ranks), standardDeviation(ranks)];
  return cells.map((cell) => ((rankOf.get(cell) ?? centre) - centre) / deviation);
}

/** How far rows that share a value in one column also share one in the other, as a city decides its country. */
function agreement({ repeats }: Relatable, { cells, chance }: Relatable): number | undefined {
  if (chance >= NEARLY_CONSTANT) return undefined;
  let [pairs, equal] = [0, 0];
  for (const [first, second] of repeats) {
    if (cells[first] === null || cells[second] === null) continue;
    pairs++;
    if (cells[first] === cells[second]) equal++;
  }
  return pairs <= MIN_COMPARED ? undefined : lessChance((equal / pairs - chance) / (1 - chance), pairs);
}

function correlation({ ranks: left }: Relatable, { ranks: right }: Relatable): number | undefined {
  if (!left || !right) return undefined;
  const products = left.reduce((sum, rank, row) => sum + rank * (right[row] as number), 0);
  return lessChance(Math.abs(products / left.length), left.length);
}

/** The strongest of many relations would often be one that a few rows show by chance, so a standard error is taken off. */
function lessChance(strength: number, observations: number): number {
  return strength - 1 / Math.sqrt(observations);
}

function shareAbove(left: SampledCell[], right: SampledCell[]): number | undefined {
  const rows = [...left.keys()].filter((row) => typeof left[row] === 'number' && typeof right[row] === 'number');
  const above = rows.filter((row) => (left[row] as number) > (right[row] as number));
  return rows.length < MIN_COMPARED ? undefined : above.length / rows.length;
}
