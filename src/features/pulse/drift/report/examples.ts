import type { Examples } from '../../model/finding.ts';
import type { Profile } from '../../profile/profile.ts';
import type { ExampleRow } from '../../profile/statistics/table-summary.ts';
import { traitsOf } from '../../profile/statistics/traits.ts';
import { detailOf, type Kind, kindOf } from '../statistics.ts';
import type { Drift } from './fold.ts';

const SHOWN_ROWS = 3;
const SHOWN_COLUMNS = 5;
const GRADED: (Kind | undefined)[] = ['scale', 'spread', 'outliers', 'jumped'];

/** Picks the profile's example rows that best show a drift, and the columns that matter for it. */
export function examplesOf(
  { symptoms: [lead], columns: drifted, move }: Drift,
  profile: Profile,
): Examples | undefined {
  const table = profile.tables?.find(({ name }) => name === lead?.table);
  if (!lead || !table || table.examples.length === 0 || table.columns.length === 0) return undefined;
  const names = table.columns.map(({ name }) => name);
  const place = names.indexOf(lead.column as string);
  const column = table.columns[place];
  const cellOf = ({ cells }: ExampleRow): string => cells[place] ?? '';

  const relevance = (row: ExampleRow): number => {
    if (!column) return 0;
    const cell = cellOf(row);
    const sign = lead.value > lead.nearest ? 1 : -1;
    switch (kindOf(lead)) {
      case 'scale':
      case 'spread':
        return Number(cell) ? sign * Math.abs(Number(cell)) : -Infinity;
      case 'outliers':
      case 'jumped':
        return Math.abs(Math.log(Math.abs(Number(cell) / (column.statistics.median ?? 1)))) || 0;
      case 'negative':
        return sign * Number(Number(cell) < 0);
      case 'zero':
        return Number(cell !== '' && Number(cell) === 0);
      case 'category':
        return sign * Number(cell === detailOf(lead));
      case 'commonest':
        return table.examples.filter((other) => cellOf(other) === cell).length;
      case 'atLongest':
        return cell.length;
      default:
        return sign * Number(traitsOf(cell, column.type).includes(lead.statistic));
    }
  };
  const ranked = table.examples.toSorted((a, b) => relevance(b) - relevance(a) || 0);
  // Where a row either shows the fault or does not, a sound row would mislead.
  const isGraded = GRADED.includes(kindOf(lead));
  const rows = ranked.filter((row) => isGraded || relevance(row) === relevance(ranked[0] ?? row)).slice(0, SHOWN_ROWS);
  const marked = column ? [...new Set([column.name, ...(move ? [move.to, move.from] : drifted)])].slice(0, 2) : [];
  const wanted = [...new Set([...marked, ...table.sample.keyedBy.split(' and '), ...names])];
  const shown = wanted.filter((name) => names.includes(name)).slice(0, SHOWN_COLUMNS);
  const places = [...names.keys()].filter((at) => shown.includes(names[at] as string));
  return {
    columns: places.map((at) => names[at] as string),
    rows: rows.map(({ cells }) => places.map((at) => cells[at] ?? '')),
    marked,
  };
}
