import type { AttemptRecord } from '../../core/runs/run-history.ts';
import { isoTime } from '../../core/time/clock.ts';
import type { FailureCause, Usage } from '../../core/turns/trace.ts';
import type { ToolCall } from '../../core/turns/turn-events.ts';

export interface UsageView {
  input_tokens: number;
  output_tokens: number;
  /** Null if no agent reported a cost. */
  cost_usd: number | null;
}

export interface ToolCallView extends Omit<ToolCall, 'refusal'> {
  at: string;
  refused: { code: string; message: string } | null;
}

/** What an attempt's view has for an agent's turn. For a script these are null or empty. */
export interface TurnView {
  usage: UsageView | null;
  cause: FailureCause | null;
  /** Its calls to the engine's tools, and those that were refused, even after it had ended. */
  tool_calls: ToolCallView[];
}

export function usageView(usage: Usage | undefined): UsageView | null {
  return usage ? { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens, cost_usd: usage.costUsd } : null;
}

export function turnView({ result, calls = [] }: AttemptRecord): TurnView {
  return {
    usage: usageView(result?.usage),
    cause: result?.failure?.cause ?? null,
    tool_calls: calls.map(({ tool, transport, arguments: given, at, refusal }) => ({
      tool,
      transport,
      arguments: given,
      at: isoTime(at),
      refused: refusal ?? null,
    })),
  };
}
