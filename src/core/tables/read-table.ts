import { type Layout, layoutOf } from './layout.ts';
import { splitRows } from './split-rows.ts';

const TOTAL = /^(?:(?:grand )?total[es]?|summe?|gesamt):?$/i;

export interface Table {
  /** One distinct name for each column. A column with no name is called `column 3`. */
  columns: string[];
  /** The records, without any title, header or footer. Cells keep their spaces, and a row may be short or long. */
  rows: string[][];
}

/** Reads CSV or TSV as people save it, with any common separator. `decodeText` gives the text for a file's bytes. */
export function readTable(text: string, layout: Layout = layoutOf(text)): Table {
  const { delimiter, preamble, header, width } = layout;
  const rows = layout.rows ?? splitRows(text, delimiter, { width });
  return {
    columns: namesOf(header ?? Array.from({ length: width }, () => '')),
    rows: withoutFooter(rows.slice(preamble), width),
  };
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
  return TOTAL.test(rows.at(-1)?.find(Boolean)?.trim() ?? '') && rows.length !== 1 ? rows.slice(0, -1) : rows;
}
