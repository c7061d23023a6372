import { mean, rounded, standardDeviation } from '../../model/arithmetic.ts';
import type { MeasuredColumn } from './summarize-column.ts';
import type { SampledCell } from './table-summary.ts';

/** Each column is related to this many of the next ones, so that the work grows only linearly with the columns. */
const NEIGHBOURS = 2;
const MIN_PAIRS = 8;

/**
 * Adds the statistics that relate a column to its neighbours. They show values that have moved to other rows or
 * columns, which leaves each column's own statistics as they were.
 */
export function addRelations(columns: MeasuredColumn[]): void {
  for (const [index, { summary, cells }] of columns.entries()) {
    const sameType = columns.slice(index + 1).filter((other) => other.summary.type === summary.type);
    for (const other of sameType.slice(0, NEIGHBOURS)) {
      const found = summary.type === 'text' ? dependence(cells, other.cells) : comparison(cells, other.cells);
      for (const [kind, value] of Object.entries(found))
        summary.statistics[`${kind}:${other.summary.name}`] = rounded(value, 3);
    }
  }
}

function comparison(left: SampledCell[], right: SampledCell[]): Record<string, number> {
  const rows = [...left.keys()].filter((row) => typeof left[row] === 'number' && typeof right[row] === 'number');
  if (rows.length < MIN_PAIRS) return {};
  const [xs, ys] = [left, right].map((cells) => rows.map((row) => cells[row] as number)) as [number[], number[]];
  const share = (test: (x: number, y: number) => boolean): number =>
    xs.filter((x, row) => test(x, ys[row] as number)).length / xs.length;
  const [xRanks, yRanks] = [standardRanks(xs), standardRanks(ys)];
  const correlation = xRanks && yRanks && mean(xRanks.map((rank, row) => rank * (yRanks[row] as number)));
  return { above: share((x, y) => x > y), ...(correlation !== undefined && { correlation }) };
}

/** Ranks with a mean of 0 and a standard deviation of 1. Undefined if most values are the same. */
function standardRanks(values: number[]): number[] | undefined {
  const rankOf = new Map(values.toSorted((a, b) => a - b).map((value, rank) => [value, rank]));
  if (rankOf.size < MIN_PAIRS) return undefined;
  const ranks = values.map((value) => rankOf.get(value) as number);
  const [centre, deviation] = [mean(ranks), standardDeviation(ranks)];
  return ranks.map((rank) => (rank - centre) / deviation);
}

/** How often rows that share a value in one column also share one in the other, as a city decides its country. */
function dependence(left: SampledCell[], right: SampledCell[]): Record<string, number> {
  const agreement = (from: SampledCell[], to: SampledCell[]): number | undefined => {
    const last = new Map<SampledCell, SampledCell | undefined>();
    const agrees: number[] = [];
    for (const [row, cell] of from.entries()) {
      if (cell === null || to[row] === null) continue;
      if (last.has(cell)) agrees.push(Number(last.get(cell) === to[row]));
      last.set(cell, to[row]);
    }
    return agrees.length >= 2 * MIN_PAIRS ? mean(agrees) : undefined;
  };
  const [decides, follows] = [agreement(left, right), agreement(right, left)];
  return { ...(decides !== undefined && { decides }), ...(follows !== undefined && { follows }) };
}
