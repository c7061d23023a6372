import { typeOfCell } from '../../../../core/tables/cell-types.ts';
import { textOf } from './cell-values.ts';
import type { Cell } from './table-summary.ts';

/** Real keys have a few repeats and blanks. */
const NEARLY_UNIQUE = 0.9;
const MAX_KEY_COLUMNS = 4;
const MAX_CANDIDATES = 8;
const SNIFFED_ROWS = 50;
const KEY_NAME = /(?:^|[\W_])(?:[iI][dD]|uuid|key|sku)$|[a-z](?:Id|ID)$/;

/** Returns the columns that identify a record, or none if only the whole row does. `rows` are distinct. */
export function keyColumnsOf(columns: string[], rows: Cell[][]): number[] {
  const isUnique = (key: number[]): boolean =>
    new Set(rows.map((row) => keyOf(row, key))).size >= rows.length * NEARLY_UNIQUE;
  const labels = columns.flatMap((name, column) => {
    const texts = rows.slice(0, SNIFFED_ROWS).map((row) => textOf(row[column]).trim());
    const type = texts.map(typeOfCell).find(Boolean);
    const isConstant = rows.every((row) => row[column] === rows[0]?.[column]);
    const isMeasure = type === 'number' && texts.some((text) => /[.,]/.test(text));
    if (!type || isMeasure || (isConstant && rows.length > 1) || isRowNumber(texts)) return [];
    return [{ column, isNamedKey: KEY_NAME.test(name), isText: type === 'text' }];
  });
  // A whole number or a time further along is more likely a measurement that is unique by chance.
  const candidates = [
    ...labels.filter(({ isNamedKey }) => isNamedKey),
    ...labels.filter(({ isText }, place) => isText || place === 0),
  ];
  const single = candidates.slice(0, MAX_CANDIDATES).find(({ column }) => isUnique([column]));
  if (single) return [single.column];
  const leading = labels.slice(0, MAX_KEY_COLUMNS).map(({ column }) => column);
  return leading.map((_, last) => leading.slice(0, last + 1)).find((key) => key.length > 1 && isUnique(key)) ?? [];
}

export function keyOf(row: Cell[], key: number[]): string {
  return (key.length > 0 ? key.map((column) => row[column]) : row).join('\u001f');
}

/** A row number or a rank passes to another record whenever one is inserted, so it identifies nothing. */
export function isRowNumber(texts: string[]): boolean {
  const first = Number(texts[0]);
  return texts.length > 2 && (first === 0 || first === 1) && texts.every((text, row) => text === `${first + row}`);
}
