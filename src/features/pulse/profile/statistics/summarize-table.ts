import { truncate } from '../../../../core/text/words.ts';
import { rounded } from '../../model/arithmetic.ts';
import { PULSE_LIMITS } from '../../model/limits.ts';
import { textOf } from './cell-values.ts';
import { hashText } from './hash.ts';
import { isRowNumber, keyColumnsOf, keyOf } from './record-key.ts';
import { addRelations } from './relations.ts';
import { LABEL_CHARACTERS, type MeasuredColumn, summarizeColumn } from './summarize-column.ts';
import type { Cell, Records, SampledCell, TableSummary } from './table-summary.ts';

/** A wide table has fewer rows measured and sampled, so that its number of cells stays about the same. */
const MEASURED_CELLS = 30_000;
const SAMPLED_CELLS = 2500;
const EXAMPLE_CELLS = 250;
const EXAMPLES_PER_TRAIT = 3;
const NAME_CHARACTERS = 200;

/** Summarizes the largest sets of records in a file, as far as the limits on tables and columns allow. */
export function summarizeTables(all: Records[]): TableSummary[] {
  const size = ({ rows, columns }: Records): number => rows.length * columns.length;
  const largest = all.toSorted((a, b) => size(b) - size(a)).slice(0, PULSE_LIMITS.measuredTables);
  let room: number = PULSE_LIMITS.measuredColumns;
  return largest.map((records) => {
    const columns = records.columns.slice(0, room);
    room -= columns.length;
    return summarizeTable({ ...records, columns });
  });
}

function summarizeTable({ name, columns, rows }: Records): TableSummary {
  const distinct = [...new Map(rows.map((row) => [keyOf(row, []), row])).values()];
  const key = keyColumnsOf(columns, distinct);
  const rowsWithin = (cells: number, most: number): number => Math.min(most, Math.ceil(cells / (columns.length || 1)));
  const hashOf = keyHasher();
  // Repeated rows are counted once here. They are one fault, and should not also move each column's statistics.
  const measured = (isMostlyRepeats(distinct, rows) ? rows : distinct)
    .map((row) => ({ row, hash: hashOf(keyOf(row, key)) }))
    .sort((a, b) => a.hash - b.hash)
    .slice(0, rowsWithin(MEASURED_CELLS, PULSE_LIMITS.measuredRows));
  const summaries = columns.map((column, place) =>
    summarizeColumn(
      truncate(column, NAME_CHARACTERS),
      measured.map(({ row }) => row[place]),
    ),
  );
  addRelations(summaries);

  const hashes = measured.map(({ hash }) => hash);
  const sampled = [...hashes.keys()].slice(0, rowsWithin(SAMPLED_CELLS, PULSE_LIMITS.sampledRecords));
  const comparable = summaries.filter(
    (_, place) => !isRowNumber(distinct.slice(0, 50).map((row) => textOf(row[place]))),
  );
  return {
    name: truncate(name, NAME_CHARACTERS),
    rows: rows.length,
    measured: measured.length,
    statistics: {
      duplicates: rounded(1 - distinct.length / rows.length || 0, 4),
      headerRows: rows.filter((row) => isHeaderAgain(row, columns)).length,
    },
    columns: summaries.map(({ summary }) => summary),
    sample: {
      keyedBy: key.map((column) => summaries[column]?.summary.name).join(' and '),
      keys: sampled.map((row) => hashes[row] as number),
      isWhole: sampled.length === measured.length && measured.length >= distinct.length,
      cells: comparable.map(({ summary, cells }) => [
        summary.name,
        sampled.map((row) => shortened(cells[row] ?? null)),
      ]),
    },
    examples: exampleRows(summaries, measured.length, rowsWithin(EXAMPLE_CELLS, PULSE_LIMITS.exampleRows)).map(
      (row) => ({
        key: hashes[row] as number,
        cells: columns.map((_, place) => truncate(textOf(measured[row]?.row[place]), LABEL_CHARACTERS)),
      }),
    ),
  };
}

/** Each repeat of a key gets a hash of its own, or a sample of the lowest hashes could be all one record. */
function keyHasher(): (key: string) => number {
  const repeats = new Map<string, number>();
  return (key) => {
    const earlier = repeats.get(key) ?? 0;
    repeats.set(key, earlier + 1);
    return hashText(earlier === 0 ? key : `${key}\0${earlier}`);
  };
}

/** In a list of tags or a log of events, equal rows are separate observations. */
function isMostlyRepeats(distinct: Cell[][], rows: Cell[][]): boolean {
  return distinct.length < rows.length / 4 || (rows[0]?.length ?? 0) < 3;
}

function isHeaderAgain(row: Cell[], columns: string[]): boolean {
  const names = columns.filter((name, place) => row[place] && name.endsWith(textOf(row[place]).trim()));
  return names.length > Math.max(1, columns.length * 0.75);
}

function shortened(cell: SampledCell): SampledCell {
  return typeof cell === 'number' && !Number.isInteger(cell) ? rounded(cell, 10) : cell;
}

/** Half of the examples are the first sampled rows. The rest each show a defect or a form that few others do. */
function exampleRows(columns: MeasuredColumn[], rows: number, most: number): number[] {
  const shown = new Map<string, number>();
  const chosen: number[] = [];
  for (let row = 0; row < rows && chosen.length < most; row++) {
    const fresh = columns.flatMap(({ traits }, place) =>
      (traits[row] ?? [])
        .filter((trait) => !/^(?:category|pattern|symbol):/.test(trait))
        .map((trait) => `${place} ${trait}`)
        .filter((trait) => (shown.get(trait) ?? 0) < EXAMPLES_PER_TRAIT),
    );
    if (row >= most / 2 && fresh.length === 0) continue;
    for (const trait of fresh) shown.set(trait, (shown.get(trait) ?? 0) + 1);
    chosen.push(row);
  }
  return chosen;
}
