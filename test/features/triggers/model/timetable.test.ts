import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Timetable } from '../../../../src/features/triggers/model/timetable.ts';
import { project, workflow } from '../../../support/project.ts';

test.for([
  [
    'a 02:30 job runs once, at 03:00, in spring',
    '30 2 * * *',
    '2030-03-09T12:00Z',
    '03-10T07:00 03-11T06:30 03-12T06:30',
  ],
  ['a 01:30 job runs once in autumn', '30 1 * * *', '2030-11-02T12:00Z', '11-03T05:30 11-04T06:30 11-05T06:30'],
  ['so does each time in a list', '30 1,4 * * *', '2030-11-03T04:00Z', '11-03T05:30 11-03T09:30 11-04T06:30'],
  ['*/15 keeps real minutes in spring', '*/15 * * * *', '2030-03-10T06:30Z', '03-10T06:45 03-10T07:00 03-10T07:15'],
  ['*/15 keeps real minutes in autumn', '*/15 * * * *', '2030-11-03T05:30Z', '11-03T05:45 11-03T06:00 11-03T06:15'],
])('in New York, %s', async ([, cron, now, expected]) => {
  const p = workflow({ schedule: { cron, timezone: 'America/New_York' }, steps: [{ run: 'true' }] }).setClock(now);

  const [{ upcoming }] = await p.json('schedules');

  expect(upcoming.map((time) => time.slice(5, 16)).join(' ')).toBe(expected);
});

test.for([
  ['30 23 * * *', '03-30T01:30 03-31T01:00 04-01T00:30'],
  ['0,30 23 * * 6', '03-31T01:00 04-07T00:00 04-07T00:30'],
  ['30 23 * * 0', '04-01T00:30 04-08T00:30 04-15T00:30'],
  ['*/30 23 * * 6', '04-07T00:00 04-07T00:30 04-14T00:00'],
])('in Nuuk, whose clocks skip from 23:00 to midnight, "%s" fires at %s', ([cron, expected]) => {
  const timetable = new Timetable(cron, 'America/Nuuk');
  let at = Date.parse('2030-03-29T12:00Z');

  const slots = [1, 2, 3].map(() => (at = timetable.after(at)));

  expect(slots.map((slot) => new Date(slot).toISOString().slice(5, 16)).join(' ')).toBe(expected);
  expect(timetable.latest(slots[0], at, 3)).toEqual(slots);
});

test('counting slots and finding the latest agree with stepping through them, across clock changes', () => {
  const changes = fc.constantFrom(
    ['America/New_York', '2030-03-10T07:00Z'],
    ['America/New_York', '2030-11-03T06:00Z'],
    ['Australia/Lord_Howe', '2030-04-06T15:00Z'],
    ['Australia/Lord_Howe', '2030-10-05T15:30Z'],
    ['America/Santiago', '2030-09-08T04:00Z'],
    ['America/Nuuk', '2030-03-31T01:00Z'],
    ['Asia/Kathmandu', '2030-01-01T00:00Z'],
    ['UTC', '2030-01-01T00:00Z'],
  );
  const lines = fc
    .tuple(
      fc.constantFrom('0', '30', '*/20', '0,10,45'),
      fc.constantFrom('*', '0', '1', '2', '1-3', '*/2', '23', '0,22-23'),
    )
    .map(([minute, hour]) => `${minute} ${hour} * * *`);
  const ms = fc.integer({ min: 0, max: 20 * 60 }).map((minutes) => minutes * 60_000);

  fc.assert(
    fc.property(changes, lines, ms, ms, ([zone, change], line, before, after) => {
      const timetable = new Timetable(line, zone);
      const until = Date.parse(change) + after;
      const slots = [];
      for (let at = timetable.after(Date.parse(change) - before); at <= until; at = timetable.after(at)) slots.push(at);
      fc.pre(slots.length > 0);

      expect(timetable.span(slots[0], until)).toEqual({ first: slots[0], last: slots.at(-1), count: slots.length });
      expect(timetable.latest(slots[0], until, 7)).toEqual(slots.slice(-7));
    }),
    { seed: 7, numRuns: 200 },
  );
});

test('validate refuses whatever would keep a schedule from starting a run', async () => {
  const given = [
    { cron: '61 * * * *' },
    { cron: '0 7 * *' },
    { cron: '0 0 30 2 *' },
    { cron: '2030-05-01T10:00:00' },
    { timezone: 'London' },
    { timezone: 'Europe/Lodnon' },
    { timezone: 'BST' },
    { timezone: '+02:00' },
    { inputs: { n: 'many' } },
    { inputs: { n: 1, m: 2 } },
    { inputs: {} },
    { cron: '@daily', timezone: 'Asia/Kolkata' },
  ];
  const schedule = given.map((keys) => ({ cron: '0 7 * * *', inputs: { n: 1 }, ...keys }));
  const p = project({
    'workflows/main/workflow.yaml': { schedule, inputs: { n: { type: 'number' } }, steps: [{ run: 'true' }] },
  });

  const { code, json } = await p.cli('validate', '--json');

  expect(code).toBe(2);
  expect(json.map(({ rule }) => rule)).toEqual([
    ...Array(4).fill('bad-cron'),
    ...Array(4).fill('bad-timezone'),
    'wrong-type',
    'unknown-name',
    'missing-key',
  ]);
  for (const { message } of json.slice(4, 6)) expect(message).toContain('Did you mean "Europe/London"?');
});

test("the days that a line fires on are cron's", () => {
  const field = (low: number, high: number) => {
    const within = fc.integer({ min: low, max: high });
    const every = (from, to, step) =>
      Array.from({ length: to - from + 1 }, (_, i) => from + i).filter((_, i) => i % step === 0);
    const part = fc.oneof(
      within.map((n) => ({ text: `${n}`, values: [n] })),
      fc.constant({ text: '*', values: every(low, high, 1) }),
      fc.integer({ min: 1, max: 7 }).map((step) => ({ text: `*/${step}`, values: every(low, high, step) })),
      fc.tuple(within, within, fc.integer({ min: 1, max: 3 })).map(([a, b, step]) => {
        const [from, to] = [Math.min(a, b), Math.max(a, b)];
        return { text: `${from}-${to}${step > 1 ? `/${step}` : ''}`, values: every(from, to, step) };
      }),
    );
    return fc
      .array(part, { minLength: 1, maxLength: 2 })
      .map((parts) => ({ text: parts.map(({ text }) => text).join(), values: parts.flatMap(({ values }) => values) }));
  };
  const days = Array.from({ length: 400 }, (_, i) => new Date(Date.UTC(2031, 11, 1 + i, 7)));

  fc.assert(
    fc.property(field(1, 31), field(1, 12), field(0, 7), fc.boolean(), (day, month, weekday, withSeconds) => {
      const needsBoth = day.text.startsWith('*') || weekday.text.startsWith('*');
      const expected = days.filter((date) => {
        const byDay = day.values.includes(date.getUTCDate());
        const byWeekday = weekday.values.some((n) => n % 7 === date.getUTCDay());
        return month.values.includes(date.getUTCMonth() + 1) && (needsBoth ? byDay && byWeekday : byDay || byWeekday);
      });
      const timetable = new Timetable(`${withSeconds ? '0 ' : ''}0 7 ${day.text} ${month.text} ${weekday.text}`, 'UTC');
      const slots = [];
      for (let at = timetable.after(+days[0] - 1); at && at <= +days.at(-1); at = timetable.after(at)) slots.push(at);

      expect(slots).toEqual(expected.map(Number));
      if (slots.length > 0) expect(timetable.latest(slots[0], +days.at(-1), 5)).toEqual(slots.slice(-5));
    }),
    { seed: 7, numRuns: 100 },
  );
});
