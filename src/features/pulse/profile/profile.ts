import type { CellType } from '../../../core/tables/cell-types.ts';
import type { TableSummary } from './statistics/table-summary.ts';

export type FieldType = CellType | 'boolean' | 'object' | 'list';

/** A column, or a place in JSON such as `items[].price`. `*` stands for keys that are data, such as ids. */
export interface Field {
  name: string;
  /** The field that holds it, or '' at the top. */
  parent: string;
  /** How many records could have it, how many do, and in how many of those it is not empty. */
  rows: number;
  present: number;
  filled: number;
  zeros: number;
  types: Partial<Record<FieldType, number>>;
  /** Counted up to a cap. */
  distinct: number;
  /** How often its commonest value occurs. */
  commonest: number;
  /** Its value, cut short, if it has only one and that is a number or is repeated. */
  only?: string;
  /** It may be no field at all: a key in a tally, or a word in a first line that only looks like a header. */
  isDoubtful?: true;
}

/** What a reader of one format makes of a file. */
export interface Shape {
  /** The rows of a table, the records of a list, or the lines of text. */
  rows: number;
  fields: Field[];
  /** It holds nothing: white space, a header alone, `[]`, `{}`, or lists with nothing in them. */
  isEmpty: boolean;
  /** The outermost lists in a JSON object, by name, with their lengths. */
  lists?: [string, number][];
  /** It has fields that are not listed, so one that is not here may still be there. */
  isPartial?: true;
  /** The names that a table's header has more than once. */
  repeatedNames?: string[];
  /** The statistics of its records. A profile that version 0.1.0 wrote has none. */
  tables?: TableSummary[];
  /** The error that it holds in place of data. */
  error?: string;
  /** What a program prints for a value that it did not get, such as `NaN` or only zeros, if it is text with that in it. */
  gap?: string;
}

/** What Pulse knows of a file. It is bounded however large the file is, and holds no secret. */
export interface Profile extends Shape {
  format: 'json' | 'table' | 'text' | 'binary' | 'missing';
  bytes: number;
  /** Equal for two files that differ only in timestamps and request ids. */
  digest: string;
  /** How many bytes were profiled, if not all. The fields' counts are then those of the sample. */
  sampled?: number;
}

export type Mask = (text: string) => string;

export const MISSING: Profile = { format: 'missing', bytes: 0, digest: '', rows: 0, fields: [], isEmpty: true };

/** Reliably there, as opposed to a column of occasional notes. */
export const WELL_FILLED = 0.9;

export function filledShare({ filled, rows }: Field): number {
  return rows === 0 ? 0 : filled / rows;
}

export function isAllZero({ filled, zeros }: Field): boolean {
  return filled > 0 && zeros === filled;
}
