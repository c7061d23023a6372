const KB = 1024;
const MB = 1024 * KB;

/** Every stated limit. `docs/limits.md` lists them, and a test holds the two together. */
export const LIMITS = {
  definitionBytes: 2 * MB,
  yamlDepth: 100,
  yamlAliases: 2000,
  yamlValues: 500_000,
  steps: 10_000,
  groupDepth: 20,
  commandBytes: 100 * KB,
  expressionBytes: 16 * KB,
  visitsPerStep: 100,
  childDepth: 10,
  loopItems: 100_000,
  parallel: 256,
  /** Linux refuses a single variable of 128 KB, name included. */
  variableBytes: 120 * KB,
  readBytes: 64 * MB,
  recordedBytes: 16 * MB,
  outputFiles: 10_000,
  questionBytes: 1 * MB,
  queuedSlots: 100,
  noteBytes: 64 * KB,
  requestBytes: 1 * MB,
  pageItems: 1000,
  failedSignIns: 20,
  toolCalls: 1000,
  toolCallBytes: 16 * MB,
  toolTextCharacters: 8000,
  contextBytes: 96 * KB,
  learningsBytes: 16 * KB,
  learningCharacters: 2000,
  learningsPerTurn: 50,
  requestsPerTurn: 10,
  usageWaits: 100,
} as const;
