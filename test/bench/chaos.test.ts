import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, REPOSITORY } from '../support/project.ts';

// This is a sample. `npm run chaos` makes 1,000 kills.
test('kills at random moments, across runs, gates, checkouts, upgrades and reviews, break no promise', async () => {
  const { json } = await project().spawn(process.execPath, [
    join(REPOSITORY, 'bench/chaos/main.mjs'),
    '--kills',
    '20',
    '--seed',
    '7',
  ]).done;

  expect(json.faults).toEqual([]);
  expect(json.covered.runs).toBeGreaterThan(5);
});
