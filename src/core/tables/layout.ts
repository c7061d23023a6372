import { isDataKey, typeOfCell } from './cell-types.ts';
import { splitRows } from './split-rows.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const SNIFFED_CHARACTERS = 64 * 1024;
const SMALL_CHARACTERS = 16 * 1024;
const SNIFFED_ROWS = 40;
/** Excel's own way of naming the delimiter. */
const DECLARED = /^"?sep=(.)"?\n/i;
const QUOTED = /"[^"]*"/g;

/** How a table was saved. */
export interface Layout {
  delimiter: string;
  /** How many rows, blank ones aside, come before the data: titles, and the header if there is one. */
  preamble: number;
  header: string[] | undefined;
  width: number;
  /** The share of the first rows that are of that width. */
  regularity: number;
  /** All its rows, if they are so few that they were read to find this out. */
  rows: string[][] | undefined;
}

export function layoutOf(text: string): Layout {
  const start = text.slice(0, SNIFFED_CHARACTERS);
  const declared = DECLARED.exec(start);
  const unquoted = start.replace(QUOTED, '');
  const candidates = declared ? [declared[1] as string] : DELIMITERS.filter((mark) => unquoted.includes(mark));
  const layouts = candidates.map((mark) => layoutBy(start, mark, declared ? 1 : 0));
  const [best] = layouts
    .filter(({ width, regularity }) => width > 1 && regularity >= 0.5)
    .sort((a, b) => scoreOf(b) - scoreOf(a));
  // One column of decimal commas splits evenly too, but only its header does not.
  const isOneColumn = !best || (!best.header && best.preamble > 0 && best.width === 2);
  return isOneColumn ? layoutBy(start, '\0', 0) : best;
}

/** Decimal commas, or a list in a cell, can split the rows as evenly as the real delimiter, but not the header. */
function scoreOf({ header, preamble, regularity, width, delimiter }: Layout): number {
  const tieBreak = (delimiter === ',' ? 0 : 0.05) + Math.min(width, 50) / 1000;
  return (header ? 1 : 0) + regularity - 0.1 * Math.min(preamble, 8) + tieBreak;
}

function layoutBy(text: string, delimiter: string, skipped: number): Layout {
  const isSmall = text.length < SMALL_CHARACTERS;
  const read = splitRows(text, delimiter, { limit: isSmall ? -1 : SNIFFED_ROWS });
  const rows = read.slice(skipped, SNIFFED_ROWS).map((row) => row.map((cell) => cell.trim()));
  const split = rows.filter((row) => row.length > 1 && !row[0]?.startsWith('# '));
  const width = commonest(split.map((row) => row.length)) ?? 1;
  const filled = (row: string[]): number => row.filter(Boolean).length;
  const full = Math.max(0, ...rows.filter((row) => row.length === width).map(filled));
  const isWide = (row: string[]): boolean =>
    row.length >= Math.max(full, width - 1) && filled(row) >= Math.max(Math.min(2, full), full * 0.6);
  const first = Math.max(
    0,
    rows.findIndex((row) => row.length === width && filled(row) === full),
  );
  const top = rows.slice(0, first + 1).findIndex((row) => (isWide(row) || isIndexed(row, width)) && isHeader(row));
  const hasSecondLine = top >= 0 && isSecondLine(rows.slice(top + 1));
  // A first line with gaps or repeats names groups of columns. Under any other, the second line is their units.
  const isGrouped = hasSecondLine && new Set(rows[top]?.filter(Boolean)).size < width && rows[top + 1]?.every(Boolean);
  const named = isGrouped ? top + 1 : top;
  const preamble = top >= 0 ? top + (hasSecondLine ? 2 : 1) : Math.max(0, rows.findIndex(isWide));
  const body = rows.slice(named >= 0 ? named : preamble);
  const regularity = body.filter((row) => Math.abs(row.length - width) < (named >= 0 ? 2 : 1) && row.length > 1).length;
  const header = rows[named];
  return {
    delimiter,
    rows: isSmall ? read : undefined,
    preamble: preamble + skipped,
    header,
    width,
    regularity: regularity / (body.length || 1),
  };
}

/**
 * Whether the first of these rows has words above columns of numbers. It then belongs to the header, and is not a
 * record.
 */
function isSecondLine([line = [], ...below]: string[][]): boolean {
  const isNumbers = (column: number): boolean => below.every((row) => typeOfCell(row[column] ?? '') === 'number');
  if (below.length < 2 || line.some((cell) => typeOfCell(cell) === 'number' || typeOfCell(cell) === 'time'))
    return false;
  const above = line.filter((_, column) => isNumbers(column));
  return above.some((cell) => typeOfCell(cell) === 'text');
}

/** The header of a saved data frame leaves its first cell blank. */
function isIndexed(row: string[], width: number): boolean {
  return row.length === width && row[0] === '' && row.slice(1).every(Boolean);
}

/** Whether a row consists of names, which may be followed by a series of years or dates. */
function isHeader(row: string[]): boolean {
  const values = row.filter((cell) => ['number', 'time'].includes(typeOfCell(cell) ?? ''));
  if (values.length === 0) return true;
  const isPeriod = (cell: string): boolean => /^(19|20)\d\d$/.test(cell) || typeOfCell(cell) === 'time';
  return values.length > 2 && !isDataKey(row[0] ?? '') && values.every(isPeriod) && new Set(values).size > 2;
}

/** The most common value. A tie goes to the larger one, because a title is narrower than the header under it. */
function commonest(values: number[]): number | undefined {
  const times = (value: number): number => values.filter((other) => other === value).length;
  return values.toSorted((a, b) => times(b) - times(a) || b - a)[0];
}
