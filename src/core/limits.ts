const KB = 1024;
const MB = 1024 * KB;

/**
 * The stated limits, but for those that only one feature uses: those are in its `model/limits.ts`. `docs/limits.md` lists
 * them all, and a test checks it against the code.
 */
export const LIMITS = {
  definitionBytes: 2 * MB,
  yamlDepth: 100,
  yamlAliases: 2000,
  yamlValues: 500_000,
  steps: 10_000,
  groupDepth: 20,
  commandBytes: 100 * KB,
  expressionBytes: 16 * KB,
  expressionValues: 20_000_000,
  visitsPerStep: 100,
  childDepth: 10,
  loopItems: 100_000,
  parallel: 256,
  /** Linux refuses a single variable of 128 KB, name included. */
  variableBytes: 120 * KB,
  readBytes: 64 * MB,
  recordedBytes: 16 * MB,
  outputFiles: 10_000,
  modelCalls: 500,
  toolOutputBytes: 32 * KB,
  traceTextBytes: 64 * KB,
  stagedFiles: 50_000,
  stagedBytes: 8192 * MB,
  diffFileBytes: 1 * MB,
  questionBytes: 1 * MB,
  noteBytes: 64 * KB,
  requestBytes: 1 * MB,
  nameCharacters: 200,
  signalBytes: 256 * KB,
  keptSignals: 10_000,
  pageItems: 1000,
  failedSignIns: 20,
  toolCalls: 1000,
  toolCallBytes: 16 * MB,
  submittedReplyBytes: 1 * MB,
  presentedBytes: 100 * KB,
  toolTextCharacters: 8000,
  contextBytes: 96 * KB,
  learningsBytes: 16 * KB,
  learningCharacters: 2000,
  learningsPerTurn: 50,
  requestsPerTurn: 10,
  usageWaits: 100,
} as const;
