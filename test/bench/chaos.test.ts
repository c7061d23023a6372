import { join } from 'node:path';
import { expect } from 'vitest';
import { project, REPOSITORY } from '../support/project.ts';
import { sqliteTest } from '../support/stores.ts';

sqliteTest('kills at random moments, across runs, gates, upgrades and reviews, break no promise', async () => {
  const { json } = await project().spawn(process.execPath, [join(REPOSITORY, 'bench/chaos/main.mjs'), '40', '7']).done;

  expect(json.faults).toEqual([]);
  expect(json.runs).toBeGreaterThan(5);
});
