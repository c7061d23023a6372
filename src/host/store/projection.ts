import type { Recorded } from '../../core/journal/events.ts';
import { isObject, sortKeys, tryParseJson } from '../../core/json/json.ts';
import { list } from '../../core/text/words.ts';
import type { Queue } from './backend.ts';
import type { Database, Tables } from './tables.ts';

/** Some events of one stream, in order. */
export interface StreamEvents {
  stream: string;
  events: Recorded[];
  /** The number of events in the stream before these. */
  before: number;
}

/** For each table, the rows that it has for a stream, and the rows that the stream's events should have produced. */
export type RowComparison = Partial<Record<keyof Tables, [stored: unknown[], expected: unknown[]]>>;

/** Tables that are kept in step with the journal. */
export interface Projection {
  /** Brings them up to date, in the transaction that appends the events. */
  apply(db: Database, appended: StreamEvents, queue: Queue | undefined): Promise<void>;
  /** What `audit` compares, given a whole stream. */
  compare?(db: Database, whole: StreamEvents): Promise<RowComparison>;
}

/** Groups events by `key`, and folds each group into one value. */
export function foldBy<E, T>(
  events: E[],
  key: (event: E) => string,
  evolve: (before: T | undefined, event: E) => T,
): T[] {
  const folded = new Map<string, T>();
  for (const event of events) folded.set(key(event), evolve(folded.get(key(event)), event));
  return [...folded.values()];
}

/** Describes each table whose stored rows differ from the expected ones, ignoring the order of rows and keys. */
export function mismatches(comparison: RowComparison): string[] {
  return Object.entries(comparison).flatMap(([table, sides]) => {
    const [stored, expected] = sides.map((rows) => new Map(rows.map((row) => [JSON.stringify(row, sorted), row])));
    const differing = [...onlyIn(stored, expected), ...onlyIn(expected, stored)];
    if (differing.length === 0 && sides[0].length === sides[1].length) return [];
    const ids = list([...new Set(differing.flatMap((row) => (isObject(row) && row.id ? String(row.id) : [])))]);
    return `its rows in "${table}" do not match its events${ids && `: ${ids}`}`;
  });
}

function onlyIn(one: Map<string, unknown> | undefined, other: Map<string, unknown> | undefined): unknown[] {
  return [...(one ?? [])].filter(([text]) => !other?.has(text)).map(([, row]) => row);
}

function sorted(key: string, value: unknown): unknown {
  const parsed = key === 'record' && typeof value === 'string' ? (tryParseJson(value) ?? value) : value;
  return sortKeys(key, parsed);
}
