import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findSilence } from '../../../../src/features/triggers/model/on/silence.ts';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const every = (ms: number, length: number) => Array.from({ length }, (_, index) => index * ms);
const isSilentAfter = (arrivals: number[], ms: number) => findSilence(arrivals, arrivals.at(-1) + ms) !== undefined;

test('a steady source is silent once it has missed three turns, even if it comes in batches', () => {
  const batches = every(DAY, 7).flatMap((at) => [at, at + MINUTE, at + 3 * MINUTE]);

  expect([2.9, 3.1].map((hours) => isSilentAfter(every(HOUR, 6), hours * HOUR))).toEqual([false, true]);
  expect([2, 4].map((days) => isSilentAfter(batches, days * DAY))).toEqual([false, true]);
});

test('a burst, a short history, a night and a weekend are no silence, but a lost week is', () => {
  const office = every(HOUR, 19 * 24).filter((at) => at % (7 * DAY) < 5 * DAY && at % DAY < 9 * HOUR);

  expect(isSilentAfter(every(MINUTE, 8), 30 * DAY)).toBe(false);
  expect(isSilentAfter(every(HOUR, 4), 30 * DAY)).toBe(false);
  expect(findSilence([], DAY)).toBeUndefined();
  // The first day alone looks like a source that fires every hour, so the check begins with the second.
  for (let count = 10; count < office.length; count++)
    expect(findSilence(office.slice(0, count), office[count]), `event ${count}`).toBeUndefined();
  expect(isSilentAfter(office, 7 * DAY)).toBe(true);
});

test('a source is never silent within twice a gap that it has had before', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: MINUTE, max: 3 * DAY }), { minLength: 1, maxLength: 60 }), (gaps) => {
      const arrivals = [0];
      for (const gap of gaps) arrivals.push(arrivals.at(-1) + gap);
      expect(isSilentAfter(arrivals, 2 * Math.max(...gaps))).toBe(false);
    }),
    { seed: 3 },
  );
});

test('an event from when the clock was a year ahead hides no silence', () => {
  const daily = Array.from({ length: 10 }, (_, day) => day * DAY);

  expect(findSilence([...daily, 365 * DAY], 20 * DAY)).toEqual({ lastAt: 9 * DAY, longestGapMs: DAY });
});
