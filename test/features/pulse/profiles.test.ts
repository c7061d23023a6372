import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { profileText } from '../../../src/features/pulse/profile/profile-text.ts';
import { csv, daily, feed, products, renamed } from './support.ts';

const traceOf = (step) => JSON.parse(readFileSync(join(dirname(step.dir), 'profile.json'), 'utf8'));
const profileOf = (step, name) => traceOf(step).sources.find((source) => source.name === name).profile;
const gist = ({ rows, fields }) => ({
  rows,
  fields: fields.map(({ name, filled, zeros, types }) => `${name} ${filled} ${zeros} ${Object.keys(types)}`),
});

test('every scripted step, nested or not, leaves a trace', async () => {
  const copy = { id: 'copy', run: 'cp feed.csv "$STEP_OUTPUT_DIR"; echo done', expect: { files: { 'feed.csv': {} } } };
  const { run } = await daily(
    [copy, { id: 'each', for_each: '[1]', steps: [{ id: 'inner', steps: [copy] }] }],
    feed(0),
  );

  const steps = (await run()).steps.filter(({ id }) => id === 'copy');

  expect(steps.map(({ path }) => path)).toEqual(['copy#1', 'each#1[0]/inner#1/copy#1']);
  for (const step of steps) {
    const hash = expect.stringMatching(/^[\da-f]{64}$/);
    expect(step).toMatchObject({ code_hash: hash, exit_code: 0, files: [{ hash }], checks: [{ passed: true }] });
    expect(step.history[0].inputs).toEqual([{ type: 'file', name: 'feed.csv', hash }]);
    expect(traceOf(step).sources.map(({ name, profile }) => `${name} ${profile.rows}`)).toEqual([
      'feed.csv 8',
      'stdout 1',
      'out/feed.csv 8',
    ]);
  }
});

test('a table is read alike however it was saved', async () => {
  const plain = 'name,price,day\nCafé,1234.5,2030-01-07\n"Lee, J",0,2030-01-08\nAna,,2030-01-09\nKim,7,2030-01-10\n';
  const european =
    'name;price;day\nCafé;1.234,5;07.01.2030\nLee, J;0,00;08.01.2030\nAna;n/a;09.01.2030\nKim;7;10.01.2030\n';
  const saved = {
    'plain.csv': plain,
    'windows.csv': `\uFEFF${plain.replaceAll('\n', '\r\n')}`,
    'european.csv': Buffer.from(european, 'latin1'),
    'declared.csv': `sep=;\n${european}`,
    'unicode.txt': Buffer.from(`\uFEFF${european.replaceAll(';', '\t')}`, 'utf16le'),
    'titled.csv': `Prices, January\n\n${plain}\nSource: the till\n`,
    'padded.csv': `Prices,,\n,,\n${plain}Total,1241.5,\n,,\n`,
    'spaced.csv': plain.replace(/,(?! )/g, ', '),
  };
  const { run } = await daily({ id: 'read', run: 'true', reads: Object.keys(saved) }, saved);

  const [step] = (await run()).steps;

  for (const name of Object.keys(saved))
    expect(gist(profileOf(step, name)), name).toEqual({
      rows: 4,
      fields: ['name 4 0 text', 'price 3 1 number', 'day 4 0 time'],
    });
});

test.for([
  ['a list', '[{"a": 1}, {"a": 0}]'],
  ['lines', '{"a": 1}\n\n{"a": 0}\n'],
  ['a fence', '```json\n[{"a": 1}, {"a": 0}]\n```\n'],
  ['lines in a fence', '```jsonl\n{"a": 1}\n{"a": 0}\n```\n'],
  ['lines under a comment', '// Made by hand\n{"a": 1}\n{"a": 0}\n'],
  ['comments and last commas', '// Made by hand\n[{"a": 1,}, {"a": 0},]'],
])('records are read alike from %s', ([, text]) => {
  expect(gist(profileText('stdout', [text], String))).toEqual({ rows: 2, fields: ['a 2 1 number'] });
});

test.for([
  ['in a fence', (table) => `\`\`\`csv\n${table}\`\`\`\n`],
  ['under a title', (table) => `Fetching the prices\n\n${table}`],
  ['with its delimiter declared', (table) => `sep=,\n${table}`],
  ['with spaces', (table) => table.replaceAll(',', ', ')],
  ['with a comma after each row', (table) => table.replaceAll('\n', ',\n')],
])('a table that is printed %s is still a table', ([, saved]) => {
  const table = csv(products(0));

  expect(gist(profileText('stdout', [saved(table)], String))).toEqual(gist(profileText('a.csv', [table], String)));
});

test("a spreadsheet's errors are empty cells", () => {
  const { fields } = gist(profileText('a.csv', ['id,rate\na,#DIV/0!\nb,#REF!\nc,2\n'], String));

  expect(fields).toContain('rate 1 0 number');
});

test.for([
  ['an error in another script', '{"error": "密钥已过期"}', '密钥已过期'],
  ['an error after a megabyte of dashes', `{"error": "${'-'.repeat(2 ** 20)}no key"}`, '---'],
  ['an error that is nested without end', `{"error": ${'['.repeat(50_000)}${']'.repeat(50_000)}}`, '[[['],
  ['an error beside a key of a megabyte', `{"${'a@'.repeat(2 ** 19)}": [1], "error": "No key"}`, 'No key'],
  ['a failure with an odd status', '{"status": {"toString": 0}, "ok": false}', '"ok":false'],
])('%s is found, and its profile is small', ([, text, error]) => {
  const profile = profileText('a.json', [text], String);

  expect(profile.error).toContain(error);
  expect(JSON.stringify(profile).length).toBeLessThan(4000);
});

test.for([
  ['a log with commas', 'Starting\nread, checked\nsorted, saved\nsent, done\nclosed, left\n'],
  ['prose with commas', 'Hello, world\nGoodbye, moon\n'],
  ['a log', '[INFO] started\n[INFO] read 3,200 rows\n'],
])('%s is text, and has no fields to lose', ([, text]) => {
  expect(profileText('stdout', [text], String)).toMatchObject({ format: 'text', fields: [], isEmpty: false });
});

test('a table with no header has its columns by place, so that its first row can change', () => {
  expect(gist(profileText('a.csv', ['Lee,3\nKim,4\n'], String)).fields).toEqual([
    'column 1 2 0 text',
    'column 2 2 0 number',
  ]);
});

test('a list in a cell is not taken for the delimiter', () => {
  const { fields } = profileText('a.csv', ['name,tags\nLee,red|big|new\nKim,old|big|blue\nAna,a;b|c|d\n'], String);

  expect(fields.map(({ name }) => name)).toEqual(['name', 'tags']);
});

test('no text makes the profiler throw', () => {
  const piece = fc.constantFrom(...'",;\t\n{}[]:\\ a1.', '__proto__', 'null', 'sep=');
  const texts = fc.array(piece, { maxLength: 40 }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(texts, fc.constantFrom('a.csv', 'a.json', 'stdout'), fc.boolean(), (text, name, isSample) => {
      expect(profileText(name, isSample ? [text, text] : [text], String).rows).toBeGreaterThanOrEqual(0);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test('an input is profiled as the step saw it, though the step then removes it', async () => {
  const { days, brief } = await daily({ id: 'take', run: 'wc -l feed.csv && rm feed.csv' });
  await days(4, feed);
  expect(await brief()).toEqual([]);

  await days(1, (day) => feed(day, renamed));

  expect(await brief()).toEqual(['schema-drift feed.csv:price open']);
});

test('a large file is sampled and says so, and its drift is still found', async () => {
  const large = (change?) => {
    const [header, ...rows] = csv(products(0, change)).split(/(?<=\n)/);
    const records = JSON.stringify(products(0, change)).slice(1, -1);
    return {
      'big.csv': header + rows.join('').repeat(35_000),
      'big.json': `{"items": [${`${records},`.repeat(14_000)}${records}], "after": 1}`,
    };
  };
  const { run, findings, brief } = await daily({ id: 'read', run: 'true', reads: ['big.csv', 'big.json'] });
  const [step] = (await run(large())).steps;
  for (const name of ['big.csv', 'big.json']) expect(profileOf(step, name).sampled).toBeLessThanOrEqual(4 * 2 ** 20);

  await run(large(renamed));

  expect(await brief()).toEqual(['schema-drift big.csv:price open', 'schema-drift big.json:items[].price open']);
  for (const { evidence } of await findings()) expect(evidence[0].text).toContain('Sampled');
});

test('no secret reaches a profile, a baseline or a finding', async () => {
  const secret = 'a-secret-that-is-much-longer-than-any-value-that-a-profile-keeps';
  const step = {
    id: 'use',
    run: 'cat feed.csv; cp wide.csv "$STEP_OUTPUT_DIR"; cat error.json >&2',
    secrets: ['TOKEN'],
    reads: ['link.csv'],
  };
  const { p, app, days, findings } = await daily(step, {
    'wide.csv': Buffer.from(`\uFEFF${secret},b\n1,2\n`, 'utf16le'),
    'error.json': { error: `Bad key ${secret}` },
  });
  p.write({ '.env': `TOKEN=${secret}\nUNUSED=a-secret,too\nOTHER=a-secret,too\n` });
  symlinkSync(p.path('.env'), p.path('workflows/main/link.csv'));
  await days(5, (day) => feed(day, (row) => ({ ...row, [secret]: row.price })));

  await days(1, (day) => feed(day, (row) => ({ ...row, sku: secret })));

  const found = await findings();
  expect(
    found
      .filter(({ rule }) => rule !== 'concern')
      .map(({ subject }) => subject)
      .sort(),
  ).toEqual(['feed.csv:***', 'feed.csv:sku']);
  const runs = p.path('.countersign/runs');
  const profiles = readdirSync(runs, { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith('profile.json'),
  );
  const baselines = await app.store.db.selectFrom('baselines').selectAll().execute();
  expect(profiles).toHaveLength(6);
  expect(JSON.stringify([found, baselines, profiles.map((path) => p.read(runs, path))])).not.toContain('a-secret');
});
