/** The record of what an agent did in its turn: one event a line. */
export const TRACE = 'trace.jsonl';
/** The file descriptor to which an agent's process writes its trace. */
export const TRACE_FD = 4;

export const CAUSES = [
  'missing_agent',
  'login',
  'bad_key',
  'no_credit',
  'endpoint',
  'garbled',
  'usage_limit',
  'budget',
  'refused',
  'set_up',
  'crashed',
] as const;
export type FailureCause = (typeof CAUSES)[number];

/** `inputTokens` includes cached tokens. `costUsd` is null if the agent reports no cost. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  costUsd: number | null;
}

/** What one turn may use. */
export interface Allowance {
  tokens?: number | undefined;
  usd?: number | undefined;
}

export interface TurnFailure {
  cause: FailureCause;
  /** Says what went wrong, and how to fix it. */
  message: string;
  /** When a usage limit resets, if the agent reported that. */
  resetsAt?: number | undefined;
  /** Set if the step will wait so long for the usage limit that a person should be told. */
  isLasting?: true;
}
