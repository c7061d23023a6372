import { isDataKey, typeOfCell } from '../../../../core/tables/cell-types.ts';
import { type Layout, layoutOf } from '../../../../core/tables/layout.ts';
import { readTable } from '../../../../core/tables/read-table.ts';
import { splitRows } from '../../../../core/tables/split-rows.ts';
import { PULSE_LIMITS } from '../../model/limits.ts';
import type { Mask, Shape } from '../profile.ts';
import { summarizeTables } from '../statistics/summarize-table.ts';
import { FieldCounter, maskedName } from './field-counter.ts';

/** In a file that is not named as a table, the header must be within this many lines of the top. */
const MAX_PREAMBLE = 8;
/** Text that may be prose needs this many rows to count as a table, since one or two lines can line up by chance. */
const MIN_UNNAMED_ROWS = 3;
const NAME = /^[\p{L}_#][\p{L}\p{N} _.()%/#-]{0,59}$/u;

/**
 * Profiles CSV or TSV. `pieces` are the file, or its start and then a sample of its lines.
 * Unless its name says that it is a table, it must plainly look like one; otherwise this gives undefined.
 */
export function shapeOfTable(pieces: string[], isNamedSo: boolean, mask: Mask): Shape | undefined {
  const [start = '', sample] = pieces;
  const layout = layoutOf(start);
  if (!isNamedSo && !mayBeTable(layout)) return undefined;
  const { delimiter, header, width } = layout;
  const { columns, rows: firstRows } = readTable(start, layout);
  const records = sample ? splitRows(sample, delimiter, { width }) : firstRows;
  const rows = records.length;
  const counters = columns.slice(0, PULSE_LIMITS.profiledFields).map((name) => new FieldCounter(name));
  for (const record of records) {
    for (const [column, cell] of record.entries()) {
      const text = cell.trim();
      counters[column]?.add(typeOfCell(text), text);
    }
  }

  if (!isNamedSo && !isBare(layout, start) && !hasColumnOfValues(counters, rows)) return undefined;
  const isGuess = !isNamedSo && rows > 0 && !counters.some(({ types }) => types.number || types.time);
  for (const counter of counters) counter.isDoubtful = isGuess;
  const fields = counters
    // A row that ends early has its last cells empty.
    .map((counter) => ({ ...counter.field(rows, mask), present: rows }))
    .filter(({ filled }, column) => (header?.[column] ? !isDataKey(header[column]) : filled > 0 || !header));
  const names = header?.slice(0, PULSE_LIMITS.profiledFields) ?? [];
  const repeated = new Set(names.filter((name, column) => name !== '' && names.indexOf(name) < column));
  const tables = summarizeTables([{ name: '', columns, rows: records }]);
  for (const { statistics } of tables) {
    statistics.ragged = records.filter(({ length }) => length !== width).length / (rows || 1);
    statistics.cutOff = Number(!sample && isCutOff(start, layout));
  }
  return {
    rows,
    fields,
    isEmpty: rows === 0,
    tables,
    ...(repeated.size > 0 && { repeatedNames: [...repeated].map((name) => maskedName(name, mask)) }),
    ...(columns.length > counters.length && { isPartial: true }),
  };
}

/** A download that was interrupted ends without a line break, in a row that lacks cells or its closing quote. */
function isCutOff(text: string, { delimiter, width }: Layout): boolean {
  const lastLine = text.slice(text.lastIndexOf('\n') + 1);
  const isShort = lastLine.split(delimiter).length < width;
  return lastLine !== '' && (isShort || (text.split('"').length % 2 === 0 && lastLine.includes('"')));
}

/**
 * Whether the rows have equal widths and the header has a name for each column. Its first or last name may be blank.
 */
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
