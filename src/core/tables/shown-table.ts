import { layoutOf } from './layout.ts';
import { readTable } from './read-table.ts';
import { splitRows } from './split-rows.ts';

const MAX_COLUMNS = 200;

export interface ShownTable {
  /** The lines above the header. */
  titles: string[];
  header: string[];
  rows: string[][];
}

/**
 * Lays out CSV or TSV for a person. Unlike `readTable` it keeps titles, totals and footnotes, because an approval covers
 * them too. Null if the table would lose any of the text, as with an unclosed quote, or is too wide to draw.
 */
export function shownTable(saved: string): ShownTable | null {
  const text = saved.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const layout = layoutOf(text);
  const { delimiter, header, width } = layout;
  const all = layout.rows ?? splitRows(text, delimiter, { width });
  const substance = (part: string): number => part.replaceAll(delimiter, '').replace(/[\s"]/g, '').length;
  if (all.some((row) => row.length > MAX_COLUMNS) || substance(all.flat().join('')) !== substance(text)) return null;
  const top = header ? all.findIndex((row) => row.map((cell) => cell.trim()).join('\n') === header.join('\n')) : -1;
  if (top < 0) return { titles: [], header: readTable(text, layout).columns, rows: all };
  const titles = all.slice(0, top).map((row) => row.filter(Boolean).join(`${delimiter} `));
  return { titles, header: all[top] ?? [], rows: all.slice(top + 1) };
}
