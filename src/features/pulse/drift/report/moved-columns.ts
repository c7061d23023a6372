import type { Profile } from '../../profile/profile.ts';
import type { SampledCell } from '../../profile/statistics/table-summary.ts';
import type { Snapshot } from '../measure/snapshot.ts';

const EXAMINED_COLUMNS = 10;
/** A column resembles another if this share of its values could have come from it. */
const RESEMBLES = 0.7;
/** Numbers up to this are in many columns by chance. */
const SMALL_NUMBER = 100;

/** The column `to` holds values like those that `from` had. In a swap the reverse is true as well. */
export interface Move {
  from: string;
  to: string;
  isSwap: boolean;
}

/** Explains a drift in some columns as values that moved between them, if that fits. */
export function movedColumn(table: string, columns: string[], profile: Profile, previous: Snapshot): Move | undefined {
  const now = new Map(profile.tables?.find(({ name }) => name === table)?.sample.cells);
  const before = new Map(previous.tables.find(({ name }) => name === table)?.sample.cells);
  const likeness = (to: string, from: string, byRange: boolean): number =>
    shareLike(now.get(to) ?? [], before.get(from) ?? [], byRange);
  const holds = (to: string, from: string, byRange: boolean): boolean =>
    to !== from && likeness(to, from, byRange) >= RESEMBLES && likeness(to, to, byRange) < RESEMBLES / 2;
  const drifted = columns.slice(0, EXAMINED_COLUMNS);
  const pairs = drifted.flatMap((to) => [...before.keys()].map((from) => ({ from, to })));
  const swap = pairs.find(({ from, to }) =>
    [false, true].some((byRange) => holds(to, from, byRange) && holds(from, to, byRange)),
  );
  if (swap) return { ...swap, isSwap: true };
  // A number may fall in another column's range by chance, so a move one way needs the very same values.
  const isTelling = (cell: SampledCell): boolean => typeof cell !== 'number' || Math.abs(cell) > SMALL_NUMBER;
  const copy = pairs.find(({ from, to }) => holds(to, from, false) && new Set(now.get(to)?.filter(isTelling)).size > 2);
  return copy && { ...copy, isSwap: false };
}

function shareLike(cells: SampledCell[], earlier: SampledCell[], byRange: boolean): number {
  const known = new Set(earlier);
  const numbers = byRange ? earlier.filter((cell) => typeof cell === 'number') : [];
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const filled = cells.filter((cell) => cell !== null);
  const alike = filled.filter((cell) => known.has(cell) || (typeof cell === 'number' && cell >= low && cell <= high));
  return alike.length / (filled.length || 1);
}
