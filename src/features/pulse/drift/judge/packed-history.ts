import type { History, Series } from './history.ts';

/** A history as a baseline stores it. Most statistics rarely move, so this is several times smaller. */
export interface PackedHistory extends Omit<History, 'series'> {
  subjects: [table: string, column: string | null, statistics: [statistic: string, values: string][]][];
}

export function pack({ series, ...timeline }: History): PackedHistory {
  const subjects = new Map<string, PackedHistory['subjects'][number]>();
  for (const { table, column = null, statistic, values } of series) {
    const key = JSON.stringify([table, column]);
    const subject = subjects.get(key) ?? [table, column, []];
    subject[2].push([statistic, encode(values)]);
    subjects.set(key, subject);
  }
  return { ...timeline, subjects: [...subjects.values()] };
}

export function unpack({ subjects, ...timeline }: PackedHistory): History {
  const series = subjects.flatMap(([table, column, statistics]) =>
    statistics.map(([statistic, values]) => ({
      table,
      column: column ?? undefined,
      statistic,
      values: decode(values),
    })),
  );
  return { ...timeline, series };
}

/** `[0, 0, 0, null, 1.5]` is written as `0*3,,1.5`. */
function encode(values: Series['values']): string {
  const words: string[] = [];
  for (let start = 0, end = 1; start < values.length; start = end++) {
    while (end < values.length && values[end] === values[start]) end++;
    words.push(end - start > 1 ? `${values[start] ?? ''}*${end - start}` : `${values[start] ?? ''}`);
  }
  return words.join();
}

function decode(text: string): Series['values'] {
  const values: Series['values'] = [];
  for (const word of text.split(',')) {
    const star = word.indexOf('*');
    const value = word === '' || star === 0 ? null : Number.parseFloat(word);
    for (let left = star < 0 ? 1 : Number(word.slice(star + 1)); left > 0; left--) values.push(value);
  }
  return values;
}
