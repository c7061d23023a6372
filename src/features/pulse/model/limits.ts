const KB = 1024;
const MB = 1024 * KB;

/** `docs/reference/limits.md` lists these, and a test checks it against them. */
export const PULSE_LIMITS = {
  profiledBytes: 4 * MB,
  profiledFiles: 20,
  profiledFields: 500,
  measuredTables: 8,
  measuredColumns: 100,
  measuredRows: 2000,
  sampledRecords: 128,
  exampleRows: 16,
  historyRuns: 60,
  baselines: 10_000,
  newFindings: 50,
  reviewBytes: 64 * KB,
} as const;
