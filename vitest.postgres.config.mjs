import { existsSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import base from './vitest.config.mjs';

/**
 * The test files that run again on Postgres, by folder. List a file here if it is the one that reaches a table, a
 * query, a lock or the queue, or if it has processes race for the store. The pass fails if a table is never written to.
 */
const DEPEND_ON_THE_STORE = {
  app: ['backup', 'diff', 'prune', 'rename', 'review/rounds', 'run-search', 'status', 'worker'],
  'features/notify': ['batches', 'delivery', 'offers', 'sources'],
  'features/pulse': ['data-drift-runs', 'reviewers', 'views'],
  'features/receipts': ['history'],
  'features/triggers': [
    'backfill',
    'events/after',
    'events/files',
    'events/webhook',
    'overlap',
    'slots',
    'wrong-clock',
  ],
  'features/upgrades': ['preflight', 'requests'],
  'front/http': ['access', 'agents', 'bad-input', 'costs', 'events', 'refusals', 'repeats', 'runs'],
  'front/mcp': ['turns'],
  'host/store': ['group-commit', 'lost', 'released', 'writers'],
  'runtime/agent-writes': ['confined-scripts'],
  'runtime/decisions': ['approvals-race', 'hard-gates', 'soft-gates', 'supersede'],
  'runtime/runs': ['cancel', 'children', 'crash'],
  'runtime/turns': ['questions', 'waiting'],
  'runtime/waiting': ['lock-invariants', 'locks', 'waits'],
};

const listed = Object.entries(DEPEND_ON_THE_STORE).flatMap(([folder, names]) =>
  names.map((name) => `test/${folder}/${name}.test.ts`),
);
const missing = listed.find((path) => !existsSync(new URL(path, import.meta.url)));
if (missing) throw new Error(`vitest.postgres.config.mjs lists ${missing}, which does not exist. Correct the list.`);

export default defineConfig({
  test: {
    ...base.test,
    include: ['test/host/store/postgres/*.test.ts', ...listed],
    exclude: [],
    // This pass runs beside the one on SQLite, and has about a third as much to do.
    maxWorkers: 2,
    globalSetup: 'test/support/postgres-setup.mjs',
  },
});
