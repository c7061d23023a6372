import { defineConfig } from 'vitest/config';
import base from './vitest.config.mjs';

/** Tests of parsing, processes, files and wording, in which the store plays no part of its own. */
const STORE_PLAYS_NO_PART = [
  '{agents,cli,console,definition,docs,import,network,workflows}/**',
  'checkpoints/{coding-agents,gate-timer,git-*,terminal}.*',
  'http/{agents,bad-input,console-files,description,evidence}.*',
  'mcp/{authorship,tools}.*',
  'notices/services.*',
  'pulse/profiles.*',
  'runs/{command-agent,full-disk,inputs,masking,process-faults,ready-ahead,sealed-outputs,step-process,values}.*',
  'sandbox/!(agent-writes).test.ts',
  'schedule/{service,timetable}.*',
  'store/{migrations,network-folder}.*',
  'turns/{confinement,loading,repository}.*',
  'upgrades/ladder.*',
];

/** The other tests again on Postgres, with those that are only about Postgres. */
export default defineConfig({
  test: {
    ...base.test,
    exclude: STORE_PLAYS_NO_PART.map((pattern) => `test/${pattern}`),
    // A file may hold only `sqliteTest`s.
    passWithNoTests: true,
    globalSetup: 'test/support/postgres-setup.mjs',
  },
});
