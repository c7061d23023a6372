import { median, rounded } from '../../model/arithmetic.ts';
import type { RecordSample, SampledCell, TableSummary } from '../../profile/statistics/table-summary.ts';
import type { Reading } from '../statistics.ts';
import type { TableSnapshot } from './snapshot.ts';

/** With fewer matched records than this, a share of them says nothing about the column. */
const MIN_PAIRS = 3;
/** A number that moves by this factor has jumped. */
const JUMP = 1.5;

type Pair = [before: SampledCell, now: SampledCell];

/** Matches the sampled records of two runs by their keys, and measures how many came, went and changed. */
export function compareRecords({ name: table, sample, columns }: TableSummary, previous: TableSnapshot): Reading[] {
  const before = previous.sample;
  if (before.keyedBy !== sample.keyedBy || before.method !== sample.method) return [];
  const matches = matchRows(before, sample);
  // A sample that is not whole says nothing about the keys beyond its last.
  const limit = Math.min(...[before, sample].map(({ keys, isWhole }) => (isWhole ? Infinity : (keys.at(-1) ?? 0))));
  const unmatched = (statistic: string, { keys }: RecordSample): Reading[] => {
    const rows = keys.filter((key) => key <= limit).length;
    return rows > 0 ? [{ table, statistic, value: rounded(1 - matches.length / rows, 3), rows }] : [];
  };

  const earlierCells = new Map(before.cells);
  const types = new Map(columns.map(({ name, type }) => [name, type]));
  const readings = sample.cells.flatMap(([column, cells]): Reading[] => {
    const earlier = earlierCells.get(column) ?? [];
    const pairs = matches
      .map(([from, to]): Pair => [earlier[from] ?? null, cells[to] ?? null])
      .filter((pair) => !pair.includes(null));
    // A column with one value throughout, such as the month, is one observation however many records there are.
    if (pairs.length < MIN_PAIRS || pairs.every(([from, to]) => from === pairs[0]?.[0] && to === pairs[0]?.[1]))
      return [];
    const statistics = Object.entries(changesIn(pairs, types.get(column) === 'number'));
    return statistics.map(([statistic, value]) => ({
      table,
      column,
      statistic,
      value: rounded(value, 4),
      rows: pairs.length,
    }));
  });
  // With the whole row as the key, a record that is edited cannot be told from one that is replaced.
  const turnover = sample.keyedBy === '' ? [] : [...unmatched('went', before), ...unmatched('came', sample)];
  return [
    ...turnover,
    ...readings,
    ...frozenColumns(readings.filter(({ column = '' }) => types.get(column) !== 'time')),
  ];
}

/** Returns the places of each record that is in both samples. */
function matchRows(before: RecordSample, now: RecordSample): [before: number, now: number][] {
  const places = new Map(before.keys.map((key, row) => [key, row]));
  return now.keys.flatMap((key, row): [number, number][] => {
    const earlier = places.get(key);
    return earlier === undefined ? [] : [[earlier, row]];
  });
}

function changesIn(pairs: Pair[], isNumber: boolean): Record<string, number> {
  const changed = pairs.filter(([before, now]) => before !== now).length / pairs.length;
  const numbers = pairs.filter((pair): pair is [number, number] => pair.every((cell) => typeof cell === 'number'));
  if (numbers.length < MIN_PAIRS) return { changed };
  const fell = numbers.filter(([before, now]) => now < before).length / numbers.length;
  const ratios = isNumber ? numbers.filter(([before]) => before !== 0).map(([before, now]) => now / before) : [];
  if (ratios.length < MIN_PAIRS) return { changed, fell };
  const jumped = ratios.filter((ratio) => ratio > JUMP || ratio < 1 / JUMP).length / ratios.length;
  const growth = median(ratios);
  return { changed, fell, jumped, ...(growth > 0 && { growth }) };
}

/** A column can be called frozen only in a run that updates most records in some other column. */
function frozenColumns(readings: Reading[]): Reading[] {
  const changes = readings.filter(({ statistic }) => statistic === 'changed');
  return changes
    .filter((own) => changes.some((other) => other !== own && other.value > 0.5))
    .map((own) => ({ ...own, statistic: 'frozen', value: rounded(1 - own.value, 4) }));
}
