import * as z from 'zod/mini';
import { type Json, tryParseJson } from '../json/json.ts';

/** The record of what an agent did in its turn: one event a line. */
export const TRACE = 'trace.jsonl';
/** The file descriptor to which an agent's process writes its trace. */
export const TRACE_FD = 4;

const CAUSES = [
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

const amount = z.number().check(z.gte(0));
/** Milliseconds since the turn began. */
const ms = z.optional(amount);

const EVENT = z.discriminatedUnion('type', [
  z.object({ type: z.literal('start'), ms, agent: z.string(), model: z.optional(z.string()) }),
  z.object({ type: z.enum(['message', 'thought', 'compaction']), ms, text: z.string() }),
  z.object({
    type: z.literal('tool_call'),
    ms,
    id: z.string(),
    tool: z.string(),
    input: z.optional(z.unknown() as z.ZodMiniType<Json>),
  }),
  z.object({ type: z.literal('tool_result'), ms, id: z.string(), failed: z.optional(z.boolean()), output: z.string() }),
  // Totals for the turn so far.
  z.object({
    type: z.literal('usage'),
    ms,
    inputTokens: z._default(amount, 0),
    outputTokens: z._default(amount, 0),
    costUsd: z._default(z.nullable(amount), null),
  }),
  z.object({
    type: z.literal('failure'),
    ms,
    cause: z.enum(CAUSES),
    message: z.string(),
    retryAfterMs: z.optional(amount),
  }),
]);

export type TraceEvent = z.output<typeof EVENT>;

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

/** Skips any line that is not a valid event, such as one that was cut off when the process was killed. */
export function parseTrace(text: string): TraceEvent[] {
  return text
    .split('\n')
    .flatMap((line) => EVENT.safeParse(tryParseJson(line, 'rounded'), { jitless: true }).data ?? []);
}
