/** A cell as it was read. Only JSON has numbers and nulls. */
export type Cell = string | number | null;

/** The records of a CSV file, or of one list in a JSON document. */
export interface Records {
  /** The path of the list, or '' for the file itself. */
  name: string;
  columns: string[];
  /** A row may be shorter or longer than `columns`. */
  rows: Cell[][];
}

/** The statistics of one set of records. Its size does not depend on their number. */
export interface TableSummary {
  name: string;
  rows: number;
  /** How many rows the columns' statistics were taken from. */
  measured: number;
  /** Statistics of whole rows, by name. */
  statistics: Record<string, number>;
  columns: ColumnSummary[];
  sample: RecordSample;
  /** A few rows as text, with one cell for each of `columns`. */
  examples: ExampleRow[];
}

export interface ColumnSummary {
  name: string;
  type: 'number' | 'time' | 'text';
  /** How many of the measured rows have a value. */
  filled: number;
  /** By name. A name such as `category:Paris` has a detail after its kind. A share of zero is left out. */
  statistics: Record<string, number>;
}

/** A number, a time in seconds, a short hash of any other value, or null for a blank. */
export type SampledCell = number | string | null;

/**
 * The records whose keys have the lowest hashes. Every run picks by the same rule, so two runs' samples hold the same
 * records and can be compared cell by cell.
 */
export interface RecordSample {
  /** The key's columns, or '' if the whole row is the key. Samples that differ in this cannot be matched. */
  keyedBy: string;
  /** How the rows of a file that is too large to profile whole were picked. This must match too. */
  method?: string;
  /** The hashes of the keys, in ascending order. */
  keys: number[];
  /** Whether it holds every record. */
  isWhole: boolean;
  /** Each column's name and its cells, in the order of `keys`. */
  cells: [column: string, cells: SampledCell[]][];
}

export interface ExampleRow {
  key: number;
  cells: string[];
}
