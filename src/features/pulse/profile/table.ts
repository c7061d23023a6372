import { PULSE_LIMITS } from '../model/limits.ts';
import { FieldCounter } from './field-counter.ts';
import type { Mask, Shape } from './profile.ts';
import { type Layout, layoutOf, rowsOf } from './table-layout.ts';
import { isDataKey, typeOfCell } from './values.ts';

const MAX_PREAMBLE = 8;
const MIN_UNNAMED_ROWS = 3;
const TOTAL = /^(?:(?:grand )?total[es]?|summe?|gesamt):?$/i;
const NAME = /^[\p{L}_#][\p{L}\p{N} _.()%/#-]{0,59}$/u;

/**
 * Profiles CSV or TSV. `pieces` are the file, or its start and then runs of whole lines from further on.
 * Unless its name says that it is a table, it must plainly look like one; otherwise this gives undefined.
 */
export function shapeOfTable(pieces: string[], isNamedSo: boolean, mask: Mask): Shape | undefined {
  const [start = '', ...later] = pieces;
  const layout = layoutOf(start);
  if (!isNamedSo && !mayBeTable(layout)) return undefined;
  const { delimiter, preamble, header, width } = layout;
  const names = namesOf(header ?? Array.from({ length: width }, () => ''));
  const counters = names.slice(0, PULSE_LIMITS.profiledFields).map((name) => new FieldCounter(name));

  let rows = 0;
  const count = (records: string[][]): void => {
    for (const record of records) {
      rows++;
      for (const [column, cell] of record.entries()) counters[column]?.add(typeOfCell(cell), cell);
    }
  };
  count(withoutFooter((layout.rows ?? rowsOf(start, delimiter, { width })).slice(preamble), width));
  // A later piece may begin inside a quoted cell, and what is then misread has another width.
  for (const piece of later) count(rowsOf(piece, delimiter, { width }).filter((record) => record.length === width));

  if (!isNamedSo && !isBare(layout, start) && !hasColumnOfValues(counters, rows)) return undefined;
  const isGuess = !isNamedSo && rows > 0 && !counters.some(({ types }) => types.number || types.time);
  for (const counter of counters) counter.isDoubtful = isGuess;
  const fields = counters
    // A row that ends early has its last cells empty.
    .map((counter) => ({ ...counter.field(rows, mask), present: rows }))
    .filter(({ filled }, column) => (header?.[column] ? !isDataKey(header[column]) : filled > 0 || !header));
  return { rows, fields, isEmpty: rows === 0, ...(names.length > counters.length && { isPartial: true }) };
}

/** Even rows under a row of names, of which the first or the last may be blank. */
function mayBeTable({ header = [], preamble, regularity, width }: Layout): boolean {
  const isEdge = (column: number): boolean => column === 0 || (column === header.length - 1 && column > 1);
  const isNamed = header.length > 0 && header.every((name, column) => (name ? NAME.test(name) : isEdge(column)));
  return isNamed && width > 1 && preamble <= MAX_PREAMBLE && regularity > 0.9;
}

/** Its header comes first, as a program writes it. Prose has commas too, but with a space after them. */
function isBare({ preamble, delimiter }: Layout, text: string): boolean {
  const [firstLine = ''] = text.trimStart().split('\n', 1);
  return preamble === 1 && !firstLine.includes(`${delimiter} `);
}

/** Prose and logs do not line up numbers or times in a column of their own. */
function hasColumnOfValues(counters: FieldCounter[], rows: number): boolean {
  return (
    rows >= MIN_UNNAMED_ROWS && counters.some(({ types }) => (types.number ?? 0) + (types.time ?? 0) >= rows * 0.9)
  );
}

function namesOf(header: string[]): string[] {
  const seen = new Set<string>();
  return header.map((cell, column) => {
    const name = cell.replace(/\s+/g, ' ').normalize() || `column ${column + 1}`;
    const unique = seen.has(name) ? `${name} (column ${column + 1})` : name;
    seen.add(name);
    return unique;
  });
}

/** Under a table there may be its totals, and a note in one cell, such as its source. */
function withoutFooter(records: string[][], width: number): string[][] {
  const isNote = (record: string[]): boolean =>
    width > 1 && !record.slice(1).some(Boolean) && (record.length === 1 || /\S \S/.test(record[0] ?? ''));
  const end = records.findLastIndex((record) => !isNote(record)) + 1;
  const rows = records.length - end <= 3 ? records.slice(0, end) : records;
  return TOTAL.test(rows.at(-1)?.find(Boolean) ?? '') && rows.length !== 1 ? rows.slice(0, -1) : rows;
}
