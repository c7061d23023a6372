import { createPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffLines } from '../../src/core/review/diff-lines.ts';
import { indentJson } from '../../web/content/json/json-text.ts';
import { parseAnsi } from '../../web/content/log/ansi.ts';
import { formatCost, formatNumber, formatRelative, withoutCommands } from '../../web/lib/format.ts';
import { timeScale } from '../../web/pages/run/steps/time-scale.ts';

const SEEDED = { seed: 1, numRuns: 200 };

test('JSON is laid out as the standard library would, whatever its strings hold', () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 5 }), (value) => {
      expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
    }),
    SEEDED,
  );
});

test("each line of a diff has its own number, even one that looks like a diff's head", () => {
  const lines = fc.array(fc.constantFrom('a', '', '-- a/x', '++ b/x', '@@ -1 +1 @@', '\\ b'), { maxLength: 20 });
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const text = (all: string[]) => all.map((line) => `${line}\n`).join('');
      const drawn = diffLines(createPatch('x', text(before), text(after)));
      const count = (kind: string) => drawn.filter((line) => line.kind === kind).length;
      expect(count('added') - count('removed')).toBe(after.length - before.length);
      for (const line of drawn) {
        if (line.before) expect(line.text.slice(1)).toBe(before[line.before - 1]);
        if (line.after) expect(line.text.slice(1)).toBe(after[line.after - 1]);
      }
    }),
    SEEDED,
  );
});

test('a log keeps its colours, and nothing in it can hide what was printed', () => {
  const log = '\x1b[1;31mfailed\x1b[0m\r\x1b[2K\x1b[8m\x1b]0;title\x07passed\b';

  expect(parseAnsi(log)).toEqual([{ text: 'failed', className: 'bad' }, { text: '\n' }, { text: 'passed⟨U+0008⟩' }]);
});

test('a night at a gate leaves the steps around it most of the timeline', () => {
  const span = (from: number, to: number) => ({
    started_at: new Date(from * 1000).toISOString(),
    finished_at: new Date(to * 1000).toISOString(),
  });
  const [first, gate, last] = [span(0, 10), span(10, 30_000), span(30_000, 30_030)];
  const steps = [first, gate, last].map((each) => ({ ...each, history: each === gate ? [] : [each] }));

  const widths = steps.map(timeScale(steps, 0)).map(([start, end]) => Math.round((end - start) * 48));

  expect(widths).toEqual([10, 8, 30]);
});

test('a time is given from now, without seconds', () => {
  const now = Date.parse('2030-01-07T09:00:00Z');
  const from = (seconds: number) => formatRelative(new Date(now + seconds * 1000).toISOString(), now);

  expect([-90_061, -61, -59, 30, 61, 3661].map(from)).toEqual([
    '1d ago',
    '1m ago',
    'just now',
    'in under a minute',
    'in 1m',
    'in 1h 1m',
  ]);
});

test('no number is shown as a whole one that it is not, and no cost as nothing', () => {
  const values = [0.9996, 0.99999996, 1 / 3, 1234567.004, 0.1 + 0.2, 2 ** 53 - 1];
  expect(values.map(formatNumber)).toEqual([
    '0.9996',
    '0.99999996',
    '0.333333',
    '1,234,567.004',
    '0.3',
    '9,007,199,254,740,991',
  ]);
  expect([0, 0.00004, 0.025, 1234.5].map(formatCost)).toEqual(['$0.00', '$0.00004', '$0.025', '$1,234.50']);
});

test('a hint loses the commands for which the console has a page or a button, and keeps the others', () => {
  const hints = [
    'List them with "countersign runs".',
    'Mend it. Start another: countersign run a',
    'Run "countersign audit".',
  ];
  expect(hints.map(withoutCommands)).toEqual(['', 'Mend it.', 'Run "countersign audit".']);
});
