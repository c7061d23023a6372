import { expect, test } from 'vitest';
import { Bursts } from '../../src/app/worker/bursts.ts';

test('runs are held from the second arrival of a burst until it ends, and never for more than ten seconds', () => {
  const bursts = new Bursts();
  const held = [];
  for (let now = 0; now <= 20_000; now += 100) {
    bursts.noteArrival(now);
    if (bursts.isHolding(now)) held.push(now);
  }
  expect([held[0], held.at(-1), held.length]).toEqual([100, 9900, 99]);

  for (const now of [30_000, 30_100]) bursts.noteArrival(now);
  expect([30_200, 30_400].map((now) => bursts.isHolding(now))).toEqual([true, false]);
});
