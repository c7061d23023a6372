import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PULSE_LIMITS } from '../../../src/features/pulse/model/limits.ts';
import { profileFile } from '../../../src/features/pulse/profile/profile-file.ts';
import { parseBaseline } from '../../../src/features/pulse/review/baseline.ts';
import { review } from '../../../src/features/pulse/review/review.ts';
import { dataDrift } from '../../../src/features/pulse/rules/data-drift.ts';
import { csv, DAY_MS, noise } from './support.ts';

const HOUR_MS = 3_600_000;
const TOWNS = ['Lyon', 'Porto Alegre', 'Graz', 'Leeds', 'Bergen'];

function profileOf(text: string, name = 'feed.csv', mask: (text: string) => string = String) {
  const source = Buffer.from(text);
  return profileFile({ name, source, bytes: source.length, hash: 'hash' }, mask);
}

/** One step's history, judged by the rules alone. `run` adds a run and `tryOut` leaves the history as it was. */
function history({ name = 'feed.csv', side = 'output', code = '', every = DAY_MS } = {}) {
  let [baselines, at] = [new Map(), 0];
  const judge = (text: string, metrics = []) => {
    const sources = [{ side, name, profile: profileOf(text, name) }];
    const step = {
      series: 'only',
      step: 'get',
      path: 'get#1',
      code: 'first',
      error: null,
      ignoredChecks: [],
      concerns: [],
      dataDrift,
    };
    const script = { mayBeEmpty: () => false, codeText: () => code, mentions: (word) => code.includes(word) };
    return review([{ ...step, ...script, run: `${at}`, at, sources, metrics }], {
      baselines,
      findings: [],
      hasStep: () => true,
    });
  };
  return {
    stored: () => JSON.stringify(baselines.get('only')),
    tryOut: (text: string) => judge(text).detections,
    run(text: string, metrics = []) {
      const reviewed = judge(text, metrics);
      baselines = new Map([['only', parseBaseline(JSON.stringify(reviewed.baselines.get('only')))]]);
      at += every;
      return reviewed.detections;
    },
  };
}

/** A catalogue whose prices wander from day to day. */
function catalogue(day: number, length = 60) {
  return Array.from({ length }, (_, i) => ({
    sku: `A-${1000 + i}`,
    name: `Product ${'abcdefghijklmnopqrstuvwxyz'.slice(i % 13, 14 + (i % 11))}${i}`,
    town: TOWNS[i % 5],
    price: Number(((100 + noise(i) * 90) * (0.98 + 0.04 * noise(day, i))).toFixed(2)),
    sold: 1000 + i * 37 + day * (1 + (i % 7)),
    zip: `${i % 2}${7000 + i}`,
    updated: new Date(Date.UTC(2030, 0, 1 + day - (i % 9))).toISOString().slice(0, 10),
  }));
}

function learnt(text: (day: number) => string, days: number, options = {}) {
  const feed = history(options);
  for (let day = 0; day < days; day++) expect(feed.run(text(day)), `run ${day}`).toEqual([]);
  return feed;
}

test('each kind of fault is one high finding on its first run, in words that say what is wrong', () => {
  const feed = learnt((day) => csv(catalogue(day)), 25);
  const [today, yesterday] = [catalogue(25), catalogue(24)];
  const each = (change) => csv(today.map((row, i) => ({ ...row, ...change(row, i) })));
  const faults: [string, string, RegExp][] = [
    [csv(today.slice(0, 30)), 'volume-drift feed.csv', /rows has fallen to 30 \(usually 60\)/],
    [csv([...today, ...today]), 'volume-drift feed.csv', /50% of the rows repeat another/],
    [csv(today).slice(0, -25), 'volume-drift feed.csv', /last row is cut off/],
    [csv(catalogue(5)), 'value-drift feed.csv', /much earlier run/],
    [csv(today) + csv(today).split('\n')[0], 'value-drift feed.csv', /header is repeated in 1 row/],
    [
      each(({ price }) => ({ price: Math.round(price * 100) })),
      'price',
      /price is about 100 times its usual size \(median 1\d,\d{3}; usually 1\d\d to 1\d\d\)/,
    ],
    [each(({ price }) => ({ price: -price })), 'price', /100% of the values of price are negative/],
    [each(({ price }) => ({ price: Math.round(price) })), 'price', /decimals/],
    [each(({ price }) => ({ price: (145 + (price - 145) / 20).toFixed(2) })), 'price', /spread of price/],
    [each((_, i) => ({ price: yesterday[i].price })), 'price', /not updated with the rest/],
    [each((_, i) => i % 3 === 0 && { name: '' }), 'name', /33% of the values of name are blank \(usually 0%\)/],
    [each((_, i) => i % 3 === 0 && { name: 'undefined' }), 'name', /placeholders/],
    [each(({ name }) => ({ name: name.replace('o', 'Ã¶') })), 'name', /wrongly decoded/],
    [each((_, i) => ({ name: today[(i + 1) % 60].name })), 'name', /changed within their record/],
    [each(({ town }) => ({ town: town.toUpperCase() })), 'town', /in upper case/],
    [
      each(({ town }) => (town === 'Graz' || town === 'Lyon' ? { town: 'Paris' } : {})),
      'town',
      /40% of the values of town are "Paris"/,
    ],
    [each(({ zip }) => ({ zip: Number(zip) })), 'zip', /leading zero/],
    [each(({ name, town }) => ({ name: town, town: name })), 'town', /town and name seem to have changed places/],
    [each(({ updated }) => ({ updated: updated.split('-').reverse().join('/') })), 'updated', /format 99\/99\/9999/],
    [each(({ updated }) => ({ updated: updated.replace('2030', '2029') })), 'updated', /moved back by 364 days/],
  ];
  for (const [text, subject, words] of faults) {
    const found = feed.tryOut(text).map((one) => `${one.severity} ${one.rule} ${one.subject} ${one.message}`);
    expect(found, `${words}`).toEqual([expect.stringMatching(words)]);
    expect(found[0]).toContain(subject.includes(' ') ? `high ${subject} ` : `high value-drift feed.csv:${subject} `);
  }

  const harmless = [
    csv(today.toReversed()),
    csv(today.map(({ sku, ...rest }) => ({ ...rest, colour: 'red', sku }))),
    `\uFEFF${csv(today).replaceAll('\n', '\r\n').replaceAll(',', ';')}`,
    csv(catalogue(25, 63)),
  ];
  for (const text of harmless) expect(feed.tryOut(text)).toEqual([]);
  const [{ examples }] = feed.tryOut(each((_, i) => i % 3 === 0 && { name: 'undefined' }));
  expect(examples.rows.map((row) => row[examples.columns.indexOf('name')])).toEqual(Array(3).fill('undefined'));
});

test('records are followed inside nested JSON, and a drift lasts until the values are back', () => {
  const nested = (day, factor = 1) => {
    const items = catalogue(day, 12).map(({ sku, price }) => ({ sku, offer: { price: price * factor } }));
    return JSON.stringify({ meta: { page: 1 }, data: { items } });
  };
  const feed = learnt(nested, 6, { name: 'feed.json' });
  for (let day = 6; day < 80; day++)
    expect(feed.run(nested(day, 100))).toMatchObject([{ subject: 'feed.json:data.items[].offer.price' }]);
  expect(feed.run(nested(80))).toEqual([]);
  expect(feed.run(nested(81, 100))).toHaveLength(1);
});

test('a computed number that happens to come out short is no finding', () => {
  const feed = learnt((day) => JSON.stringify({ mean: 50 + noise(day) }), 25, { name: 'feed.json' });
  expect(feed.run('{"mean": 50.5}')).toEqual([]);
});

test('a collapse needs only two earlier runs, in a table or in plain lines', () => {
  for (const name of ['feed.csv', 'links.log']) {
    const feed = learnt((day) => csv(catalogue(day, 300)), 2, { name });
    expect(feed.run(csv(catalogue(2, 3)))).toMatchObject([{ rule: 'volume-drift', severity: 'high' }]);
  }
});

const orders = (run: number, length: number) =>
  csv(
    Array.from({ length: Math.round(length) }, (_, i) => ({
      id: `o${run}-${i}`,
      total: 20 + Math.round(noise(run, i) * 80),
    })),
  );

test('batches that grow and rest at weekends raise nothing, and a lost weekday is still caught', () => {
  const size = (day) => (day % 7 > 4 ? 30 : 200) * 1.01 ** day * (0.95 + noise(day) / 10);
  const feed = learnt((day) => orders(day, size(day)), 44);
  expect(feed.tryOut(orders(44, size(44) / 2.5))).toMatchObject([{ rule: 'volume-drift' }]);
});

test('an hourly job learns its nights and weekends, in a history of bounded size', () => {
  const level = (hour) => (hour % 24 < 7 ? 0.3 : 1) * (hour % 168 >= 120 ? 0.4 : 1);
  const metric = (value) => [{ name: 'sales', goal: 'up', value }];
  const feed = history({ every: HOUR_MS });
  let hour = 8;
  for (; hour < 350; hour++)
    expect(feed.run(orders(hour, 30 * level(hour)), metric(level(hour))), `hour ${hour}`).toEqual([]);
  const { memory } = JSON.parse(feed.stored()).memories['value-drift output feed.csv'];
  expect(memory.history.times).toHaveLength(PULSE_LIMITS.historyRuns);
  expect(memory.history.times[0]).toBe(0);
  const later = Array.from({ length: 6 * 24 }, () => feed.run(orders(0, 9), metric(level(hour++) / 4)));
  expect(later.at(-1).map(({ rule }) => rule)).toContain('outcome-decline');
});

test('an hourly list that keeps its records has its length checked after a day', () => {
  const feed = learnt((hour) => csv(catalogue(hour, 20)), 26, { every: HOUR_MS });
  expect(feed.run(csv(catalogue(26, 12)))).toMatchObject([{ rule: 'volume-drift' }]);
});

test('a feed that is sometimes empty raises one high alarm and one low, and a lasting gap is still found', () => {
  const feed = history();
  const alarms = Array.from({ length: 60 }, (_, day) =>
    feed.run(day % 9 === 5 ? 'id,total\n' : orders(day, 10)),
  ).flat();
  expect(alarms.map(({ rule, severity }) => `${rule} ${severity}`)).toEqual(['empty-output high', 'empty-output low']);
  const gap = Array.from({ length: 4 }, () => feed.run('id,total\n'));
  expect(gap.at(-1)).toMatchObject([{ rule: 'empty-output', severity: 'high' }]);
});

test('a source that breaks a second time is reported at once, and as high when the gap outlasts the first', () => {
  const feed = learnt((day) => orders(day, 10), 5);
  const severities = [0, 10, 10, 0, 0, 0].map(
    (rows, day) => feed.run(rows ? orders(5 + day, rows) : 'id,total\n')[0]?.severity,
  );
  expect(severities).toEqual(['high', undefined, undefined, 'low', 'low', 'high']);
});

test.for([
  [`awk -F, '{ n += $4 } END { print n }' feed.csv`, 1],
  ['for row in csv.reader(file): price = float(row[3])', 1],
  ['cut -d, -f4 feed.csv', 1],
  ['for row in csv.DictReader(open(sys.argv[1])): total += row["price"]', 0],
  ['cp feed.csv "$1"', 0],
] as const)('columns in a new order under `%s` give %i findings', ([code, findings]) => {
  const feed = learnt((day) => csv(catalogue(day, 8)), 1, { side: 'input', code });
  const found = feed.run(csv(catalogue(1, 8).map(({ price, ...rest }) => ({ price, ...rest }))));
  expect(found.map(({ rule, severity }) => `${rule} ${severity}`)).toEqual(Array(findings).fill('value-drift high'));
});

test('a column name that appears twice is a finding', () => {
  const feed = learnt(() => 'sku,price\na,1\nb,2\n', 1);
  expect(feed.run('sku,price,price\na,1,5\nb,2,6\n')).toMatchObject([
    { rule: 'value-drift', subject: 'feed.csv:price' },
  ]);
});

test('a large file has every row counted, and the same records sampled in each run', () => {
  const lines = (day) => Array.from({ length: 30_000 }, (_, i) => `k${i},"two\nlines ${'x'.repeat(150)}",${i + day}\n`);
  const [first, second] = [lines(0), lines(1).reverse()].map((rows) => profileOf(`id,note,n\n${rows.join('')}`));
  expect([first.rows, first.tables[0].rows, first.sampled < PULSE_LIMITS.profiledBytes]).toEqual([
    30_000,
    30_000,
    true,
  ]);
  expect(second.tables[0].sample.keys).toEqual(first.tables[0].sample.keys);
  expect(JSON.stringify(first).length).toBeLessThan(10_000);
});

test('no secret, and no piece of one, is in the statistics or the example rows', () => {
  const secrets = fc.constantFrom('918273645', 'left-half, right-half', `long-${'secret'.repeat(20)}`);
  fc.assert(
    fc.property(secrets, fc.nat(5), fc.boolean(), (secret, from, isJson) => {
      const rows = catalogue(0, 8).map((row, i) =>
        i >= from ? { ...row, name: secret, price: Number(secret) || 1 } : row,
      );
      const mask = (text) => text.replaceAll(secret, '***');
      const { tables } = isJson ? profileOf(JSON.stringify(rows), 'a.json', mask) : profileOf(csv(rows), 'a.csv', mask);
      expect(JSON.stringify(tables)).not.toMatch(/91827|half|secret/);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('a large JSON document or UTF-16 file has its records counted exactly, however unevenly they are sized', () => {
  const items = Array.from({ length: 9000 }, (_, i) => ({
    id: `k${i}`,
    note: 'Ċ]\\"'.repeat(i < 3000 ? 200 : 9),
    n: i,
  }));
  const document = JSON.stringify({ units: ['kg', 'g'], data: { items }, after: [1, 2] });
  const table = csv(items.map((item) => ({ ...item, note: 'Ċ'.repeat(item.note.length) })));
  const ofBytes = (name, source) => profileFile({ name, source, bytes: source.length, hash: '' }, String);
  const wide = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  const profiles = [
    profileOf(document, 'a.json'),
    ofBytes('a.json', wide(document)),
    ofBytes('a.csv', wide(table).swap16()),
  ];
  for (const { rows, tables, sampled } of profiles)
    expect([rows, tables[0].rows, sampled > 0]).toEqual([9000, 9000, true]);
  expect(profiles[0].tables.find(({ name }) => name === 'units').rows).toBe(2);
  expect(profileOf(document.slice(0, -500), 'a.json').tables[0].statistics.cutOff).toBe(1);
});

test('two rows of five that break what has held on every row are a finding, and one is not', () => {
  const feed = learnt((day) => csv(catalogue(day, 5)), 25);
  const changed = (rows, change) =>
    csv(catalogue(25, 5).map((row, i) => (i < rows ? { ...row, ...change(row) } : row)));
  for (const change of [({ price }) => ({ price: -price }), () => ({ sold: 0 }), () => ({ town: '' })]) {
    expect(feed.tryOut(changed(2, change))).toMatchObject([{ rule: 'value-drift', severity: 'high' }]);
    expect(feed.tryOut(changed(1, change))).toEqual([]);
  }
});

test('a table that has changed in every run for weeks is stale after one, unless it has rested before', () => {
  const daily = (day) => csv(catalogue(day, 12));
  expect(learnt(daily, 28).run(daily(27))).toMatchObject([{ rule: 'stale-source', severity: 'high' }]);
  expect(learnt((day) => daily(day < 9 ? day : day - 1), 28).run(daily(26))).toEqual([]);
});

test('values that move to other rows of a batch with no key are found by their link to another column', () => {
  const trips = (day, shift = 0) => {
    const town = (i) => Math.floor(noise(day, i) * 5);
    return csv(
      Array.from({ length: 60 }, (_, i) => ({
        minutes: (noise(i, day, 1) * 90).toFixed(1),
        to: TOWNS[town(i)],
        km: 100 + 7 * town(i + shift),
      })),
    );
  };
  expect(learnt(trips, 15).tryOut(trips(15, 1))).toMatchObject([
    { message: expect.stringContaining('no longer goes with') },
  ]);
});
