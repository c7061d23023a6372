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
  const starts = [...values.keys()].filter((run) => run === 0 || values[run] !== values[run - 1]);
  const words = starts.map((start, index) => {
    const times = (starts[index + 1] ?? values.length) - start;
    return `${values[start] ?? ''}${times > 1 ? `*${times}` : ''}`;
  });
  return words.join();
}

function decode(text: string): Series['values'] {
  const values: Series['values'] = [];
  for (const word of text.split(',')) {
    const [value, times = 1] = word.split('*');
    for (let left = Number(times); left > 0; left--) values.push(value === '' ? null : Number(value));
  }
  return values;
}
