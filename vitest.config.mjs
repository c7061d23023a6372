import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/support/longest-first.mjs';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/host/store/postgres/**'],
    // Tests wait for conditions, never for a length of time, so these only bound a hang on a slow machine.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000 } },
    pool: 'forks',
    // No test changes its own process, so files can share one.
    isolate: false,
    // More than two cores' worth, since tests spend much of their time waiting for processes.
    maxWorkers: 4,
    sequence: { sequencer: LongestFirst },
  },
});
