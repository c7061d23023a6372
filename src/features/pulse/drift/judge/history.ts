import { UNIT_MS } from '../../../../core/time/duration.ts';
import { PULSE_LIMITS } from '../../model/limits.ts';
import { definitionOf, kindOf, type Reading, type ReadingId, readingKey } from '../statistics.ts';

/**
 * Until a full history covers this long, it drops runs from its middle and not its oldest, so that it includes
 * weekends.
 */
const COVERED_MS = 5 * UNIT_MS.w;
/** The latest runs are never dropped, because the next run is most likely to resemble them. */
const UNTHINNED_RUNS = 12;
/** The most details that are remembered for one kind of statistic of a column, such as its categories. */
const MAX_FAMILY = 20;
const MAX_SERIES = 30 * PULSE_LIMITS.measuredColumns;

/** The values of one statistic. There is one for each of the history's `times`, which is null if it was not measured. */
export interface Series extends ReadingId {
  values: (number | null)[];
}

/** The statistics of the runs in which a source had new content. */
export interface History {
  times: number[];
  /** The times of the changes that were accepted. Such a step does not count as noise. */
  breaks: number[];
  series: Series[];
}

export const EMPTY_HISTORY: History = { times: [], breaks: [], series: [] };

/** Looks up the past of each reading, and fills in the zeros that profiles leave out. */
export class HistoryIndex {
  readonly history: History;
  readonly #byKey: Map<string, Series>;

  constructor(history: History) {
    this.history = history;
    this.#byKey = new Map(history.series.map((series) => [readingKey(series), series]));
  }

  valuesOf(reading: ReadingId): Series['values'] {
    const known = this.#byKey.get(readingKey(reading));
    if (known) return known.values;
    const base = definitionOf(reading)?.isSparse && this.#byKey.get(readingKey(baseOf(reading)));
    return this.history.times.map((_, run) => (base && base.values[run] !== null ? 0 : null));
  }

  familyOf(reading: ReadingId): Series['values'][] {
    const family = familyKey(reading);
    return this.history.series
      .filter((series) => series.column === reading.column && familyKey(series) === family)
      .map(({ values }) => values);
  }
}

/** Adds a zero for each of the `expected` statistics that was measured and found in no row. */
export function withZeros(readings: Reading[], expected: ReadingId[]): Reading[] {
  const byKey = new Map(readings.map((reading) => [readingKey(reading), reading]));
  for (const { table, column, statistic } of expected.filter((id) => definitionOf(id)?.isSparse)) {
    const id = { table, column, statistic };
    const base = byKey.get(readingKey(baseOf(id)));
    if (base && !byKey.has(readingKey(id))) byKey.set(readingKey(id), { ...id, value: 0, rows: base.rows });
  }
  return [...byKey.values()];
}

interface NewRun {
  readings: Reading[];
  at: number;
  isBreak: boolean;
  /** A statistic that is at fault learns nothing, and forgets nothing however long the fault lasts. */
  isPaused(id: ReadingId): boolean;
}

export function withRun(index: HistoryIndex, { readings, at, isBreak, isPaused }: NewRun): History {
  const { history } = index;
  const all = [...history.times, at];
  const dropped = runToDrop(all);
  const without = <T>(values: T[]): T[] => values.filter((_, run) => run !== dropped);
  const times = without(all);
  const learnt = readings.filter((reading) => !isPaused(reading));
  const measured = new Set(learnt.map(readingKey));
  const series: Series[] = [
    ...learnt.map(({ table, column, statistic, value }) => {
      const id = { table, column, statistic };
      return { ...id, values: without([...index.valuesOf(id), value]) };
    }),
    ...history.series
      .filter((old) => !measured.has(readingKey(old)))
      .map((old) => ({
        ...old,
        values: isPaused(old) ? [null, ...old.values].slice(-times.length) : without([...old.values, null]),
      })),
  ];
  const breaks = [...history.breaks, ...(isBreak ? [at] : [])].filter((time) => times.includes(time));
  return { times, breaks, series: bounded(series) };
}

/** A frequent job keeps runs from all hours of several weeks, because its last 60 would not show it a weekend. */
function runToDrop(times: number[]): number | undefined {
  if (times.length <= PULSE_LIMITS.historyRuns) return undefined;
  const timeOf = (run: number): number => times.at(run) as number;
  if (timeOf(-1) - timeOf(1) >= COVERED_MS) return 0;
  const gapLeftBy = (run: number): number => timeOf(run + 1) - timeOf(run - 1);
  const candidates = [...times.keys()].slice(1, -UNTHINNED_RUNS);
  return candidates.reduce((best, run) => (gapLeftBy(run) < gapLeftBy(best) ? run : best));
}

/** Forgets the statistics that no remembered run had, and the members of a family that were seen longest ago. */
function bounded(all: Series[]): Series[] {
  const lastSeen = (series: Series): number => {
    const isOmittedAtZero = definitionOf(series)?.isSparse && series.statistic !== 'blank';
    return series.values.findLastIndex((value) => value !== null && (value !== 0 || !isOmittedAtZero));
  };
  const sizes = new Map<string, number>();
  const isRoomFor = (series: Series): boolean => {
    if (!definitionOf(series)?.isFamily) return true;
    const size = (sizes.get(familyKey(series)) ?? 0) + 1;
    sizes.set(familyKey(series), size);
    return size <= MAX_FAMILY;
  };
  return all
    .map((series) => ({ series, seen: lastSeen(series) }))
    .filter(({ seen }) => seen >= 0)
    .sort((a, b) => b.seen - a.seen)
    .map(({ series }) => series)
    .filter(isRoomFor)
    .slice(0, MAX_SERIES);
}

/** The statistic that is present whenever a sparse one has been measured. */
function baseOf({ table, column, statistic }: ReadingId): ReadingId {
  return { table, column, statistic: statistic === 'placeholder' || statistic === 'blank' ? 'blank' : 'distinct' };
}

function familyKey(id: ReadingId): string {
  return readingKey({ ...id, statistic: kindOf(id) ?? '' });
}
