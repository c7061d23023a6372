import { parse } from 'csv-parse/sync';

/** Splits text into rows of cells. Blank rows, and rows that cannot be read, are left out. */
export function splitRows(text: string, delimiter: string, { limit = -1, width = 1 } = {}): string[][] {
  // The parser is slow on each row that is not as wide as its first, so a blank one goes before any title.
  const blank = `${delimiter.repeat(width - 1)}\n`;
  // With no quote in it, a line is a row. That is most small files, and splitting is far quicker than parsing.
  const rows: string[][] = text.includes('"')
    ? parse(width > 1 ? blank + text : text, {
        delimiter,
        record_delimiter: '\n',
        to: limit,
        ltrim: delimiter !== '\t',
        relax_column_count: true,
        relax_quotes: true,
        skip_records_with_error: true,
      })
    : text.split('\n', limit).map((line) => line.split(delimiter));
  return rows.filter((row) => row.some((cell) => cell.trim() !== ''));
}
