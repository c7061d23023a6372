import * as z from 'zod/mini';
import { type Json, tryParseJson } from '../json/json.ts';
import { CAUSES } from './trace.ts';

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

/** Skips any line that is not a valid event, such as one that was cut off when the process was killed. */
export function parseTrace(text: string): TraceEvent[] {
  return text
    .split('\n')
    .flatMap((line) => EVENT.safeParse(tryParseJson(line, 'rounded'), { jitless: true }).data ?? []);
}
