import { defineConfig } from 'vitest/config';
import base from './vitest.config.mjs';

/** Tests of parsing, processes, files and wording, in which the store plays no part of its own. */
const STORE_PLAYS_NO_PART = [
  '{core,docs,programs,web}/**',
  '{bench,features/import,front/cli,host/disk,host/git,host/network,host/process,host/project,runtime/engine}/**',
  'runtime/decisions/{coding-agents,gate-timer,git-*,terminal}.*',
  'front/http/{agents,bad-input,console-files,description,evidence}.*',
  'front/mcp/{authorship,tools}.*',
  'features/notify/{email,services}.*',
  'features/pulse/profiles.*',
  'runtime/runs/{command-agent,full-disk,inputs,masking,process-faults,ready-ahead,sealed-outputs,step-process,values}.*',
  'host/sandbox/!(agent-writes).test.ts',
  'features/triggers/{service,timetable}.*',
  'host/store/{migrations,network-folder}.*',
  'runtime/turns/{confinement,loading,repository}.*',
  'features/upgrades/ladder.*',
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
