interface Field {
  label: string;
  min: number;
  max: number;
  /** How many different values it has. The weekday has one fewer than its range, since both 0 and 7 are Sunday. */
  size: number;
  names?: string[];
}

const FIELDS: Field[] = [
  { label: 'minute', min: 0, max: 59, size: 60 },
  { label: 'hour', min: 0, max: 23, size: 24 },
  { label: 'day', min: 1, max: 31, size: 31 },
  { label: 'month', min: 1, max: 12, size: 12, names: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { label: 'weekday', min: 0, max: 7, size: 7, names: 'sun mon tue wed thu fri sat'.split(' ') },
];

const SHORTHANDS = new Map([
  ['@reboot', null],
  ['@hourly', '0 * * * *'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
  ['@monthly', '0 0 1 * *'],
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
]);

/** `cron` is null for `@reboot`. An error quotes nothing, because a line that is not understood may be a secret. */
export type Times = { cron: string | null } | { error: string };

/** Rewrites a job's shorthand or five time fields as a `schedule` line that fires at the same times. */
export function readTimes(words: string[]): Times {
  const [first = ''] = words;
  if (first.startsWith('@')) {
    const cron = SHORTHANDS.get(first.toLowerCase());
    return cron === undefined ? { error: `Its shorthand is none of ${[...SHORTHANDS.keys()].join(', ')}.` } : { cron };
  }
  const fields: string[] = [];
  for (const [index, field] of FIELDS.entries()) {
    const parts = (words[index] ?? '').split(',').map((part) => rewritePart(part, field));
    if (parts.includes(undefined)) {
      const { label, min, max } = field;
      return { error: `Its ${label} is not valid. Write *, numbers from ${min} to ${max}, or rising ranges of them.` };
    }
    fields.push(parts.join(','));
  }
  return { cron: fields.join(' ') };
}

/** A leading `*` is kept, because it decides how the two day fields combine, and what a clock change does. */
function rewritePart(part: string, field: Field): string | undefined {
  const [, star, from, to, stepText] = /^(?:(\*)|(\w+)-(\w+))(?:\/(\d+))?$/.exec(part) ?? [];
  const step = Number(stepText ?? 1);
  if (step === 0) return undefined;
  if (star) return stepText ? `*/${Math.min(step, field.size)}` : '*';
  // In cronie, `a~b` is one value that the daemon picks at random, so the lowest is as right as any.
  const single = /^(\w*)~\w*$/.exec(part)?.[1] ?? part;
  const low = numberOf(from ?? (part.includes('~') ? single || `${field.min}` : single), field);
  const written = to === undefined ? low : numberOf(to, field);
  if (low === undefined || written === undefined) return undefined;
  const isWeekday = field.label === 'weekday';
  const high = isWeekday && written === 0 && low > 0 ? 7 : written;
  if (low > high) return undefined;
  if (step === 1 && low < high && !(isWeekday && high === 7)) return `${low}-${high}`;
  const values = Array.from({ length: Math.floor((high - low) / step) + 1 }, (_, index) => low + index * step);
  return [...new Set(values.map((value) => (isWeekday ? value % 7 : value)))].join(',');
}

function numberOf(word: string, { min, max, names = [] }: Field): number | undefined {
  const named = /^[a-z]+$/i.test(word) ? names.indexOf(word.slice(0, 3).toLowerCase()) : -1;
  const value = named >= 0 ? named + min : /^\d+$/.test(word) ? Number(word) : Number.NaN;
  return value >= min && value <= max ? value : undefined;
}
