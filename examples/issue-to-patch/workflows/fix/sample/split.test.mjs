import assert from 'node:assert/strict';
import { test } from 'node:test';
import { split } from './split.mjs';

test('an even bill is split evenly', () => {
  assert.deepEqual(split(90, 3), [30, 30, 30]);
});
