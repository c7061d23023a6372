import { defineConfig } from 'vitest/config';
import base from './vitest.config.mjs';

/** The tests that go through the store, again on Postgres, and those that are only about Postgres. */
const FOLDERS = [
  'schedule',
  'notices',
  'postgres',
  'store',
  'upkeep',
  'runs',
  'checkpoints',
  'mcp',
  'http',
  'turns',
  'upgrades',
  'repair',
  'pulse',
];

export default defineConfig({
  test: {
    ...base.test,
    include: FOLDERS.map((folder) => `test/${folder}/**/*.test.ts`),
    exclude: ['test/store/migrations.test.ts', 'test/runs/full-disk.test.ts'],
    globalSetup: 'test/support/postgres-setup.mjs',
  },
});
