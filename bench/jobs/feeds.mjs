// Made-up feeds, a script that reads them, and the ways in which either can silently go wrong.

export const DAY_MS = 86_400_000;
const FORMATS = ['csv', 'semicolons', 'list', 'envelope', 'lines'];

/** Numbers from 0 up to 1, the same for the same seed. */
export function random(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** One feed's character. All of this is healthy. */
export function feedOf(next) {
  const pick = (...options) => options[Math.floor(next() * options.length)];
  return {
    format: pick(...FORMATS),
    rows: pick(8, 12, 25, 60),
    rowSpread: pick(0, 0.1, 0.25),
    noise: pick(0.02, 0.08, 0.15),
    weekendDip: pick(1, 1, 0.7, 0.4),
    restsAtWeekends: pick(false, false, false, true),
    growth: pick(0, 0, 0.002, 0.01),
    noteRate: pick(0.01, 0.05, 0.3),
    /** The step fetches it, so Pulse sees no input. */
    isFetched: pick(false, false, true),
    firstDay: Math.floor(next() * 7),
    newColumnOn: Math.floor(next() * 150),
  };
}

export function isWeekend(feed, day) {
  return (day + feed.firstDay) % 7 > 4;
}

export function recordsOn(feed, day, next) {
  const bell = () => (next() + next() + next() - 1.5) * 2;
  const level = (1 + feed.growth * day) * (isWeekend(feed, day) ? feed.weekendDip : 1) * (1 + feed.noise * bell());
  const length = Math.round(feed.rows * (1 + feed.rowSpread * (2 * next() - 1)));
  return Array.from({ length }, (_, index) => ({
    id: `shop-${index}`,
    day: new Date(day * DAY_MS).toISOString().slice(0, 10),
    amount: Math.round(level * (2000 + 6000 * next())) / 100,
    ever: 1000 * index + day * (index + 3),
    refunds: next() < 0.15 ? 1 : 0,
    state: next() < 0.05 ? 'late' : 'ok',
    note: next() < feed.noteRate ? `See ticket ${Math.floor(next() * 999)}, please` : null,
    ...(day >= feed.newColumnOn && { region: `r${index % 4}` }),
  }));
}

/** `model` is a record that gives a table its header. */
export function save(format, records, at, model = records[0]) {
  const present = records.map((record) => ({ ...record, note: record.note ?? undefined }));
  if (format === 'list') return JSON.stringify(records);
  if (format === 'envelope') return JSON.stringify({ fetched_at: new Date(at), data: { results: present } });
  if (format === 'lines') return present.map((record) => JSON.stringify(record)).join('\n');
  const mark = format === 'csv' ? ',' : ';';
  const cell = (value) =>
    typeof value === 'number' && mark === ';'
      ? String(value).replace('.', ',')
      : /,/.test(value)
        ? `"${value}"`
        : value;
  const rows = [Object.keys(model), ...records.map(Object.values)];
  return rows.map((row) => row.map(cell).join(mark)).join('\n');
}

/** The script, as forgiving as most: what it cannot read counts as nothing. */
export const SCRIPT = 'const items = records.map(({ id, amount }) => ({ id, value: Number(amount) || 0 }));';

export function resultOf(records, at) {
  const items = records.map(({ id, amount }) => ({ id, value: Number(amount) || 0 }));
  const mean = items.reduce((sum, { value }) => sum + value, 0) / (items.length || 1);
  return { generated_at: new Date(at).toISOString(), mean, items };
}

/** Healthy feeds that are unsteady: on a share of days, picked at random, the records are changed so. */
export const WHIMS = {
  'is empty at random': { rates: [0.02, 0.05, 0.1, 0.3], change: () => [] },
  'omits an unused key at random': {
    rates: [0.02, 0.05, 0.2, 0.5],
    formats: ['list', 'envelope', 'lines'],
    change: (records) => records.map(({ state: _, ...rest }) => rest),
  },
};

const each = (change) => ({ records: (records) => records.map(change) });
const scaled = (factor) => ({
  isGradual: true,
  records: (records, age) => records.map((record) => ({ ...record, amount: record.amount * factor(age) })),
});

/** Each changes the records, the text that they arrive as, or what the script makes of them. The script exits 0. */
export const FAULTS = {
  'a column is renamed': each(({ amount, ...rest }) => ({ ...rest, amount_eur: amount })),
  'a column is dropped': each(({ amount: _, ...rest }) => rest),
  'numbers become text': each((record) => ({ ...record, amount: `EUR ${record.amount}` })),
  'a field goes empty': each((record) => ({ ...record, amount: null })),
  'a field goes to zero': each((record) => ({ ...record, amount: 0 })),
  'a field sticks at one value': each((record) => ({ ...record, amount: 49.99 })),
  'the source has no records': { records: () => [] },
  'the source sends a sign-in page': { text: '<!doctype html><title>Sign in</title>' },
  'the source sends an error': { text: '{"error": {"message": "The key has expired"}}' },
  "the script's filter matches nothing": { result: (result) => ({ ...result, mean: 0, items: [] }) },
  'the script passes an error on': { result: () => ({ error: 'Connection refused' }) },
  'the script swallows a traceback': {
    log: 'Traceback (most recent call last):\n  File "sum.py", line 9\nKeyError: 7\n',
  },
  'the source freezes': { isGradual: true, freezes: 'source' },
  'the script serves a cached result': { isGradual: true, freezes: 'result' },
  'the outcome halves': scaled(() => 0.5),
  'the outcome falls by a fifth a run': scaled((age) => 0.8 ** (age + 1)),
};
