import type { PromptResponse, UsageUpdate } from '@agentclientprotocol/sdk/unstable';
import type { Usage } from '../../core/turns/trace.ts';

interface Tokens {
  input: number;
  output: number;
}

interface ThoughtCounter {
  thoughtTokens(): number;
}

/** The part of Claude Code's own messages that we read. */
export interface ClaudeMessage {
  message?: { id?: string; usage?: Record<string, number | undefined> };
  rate_limit_info?: { status?: string; resetsAt?: number };
}

/**
 * Adds up the tokens that a turn uses. ACP gives a total only at the end. During the turn it gives the size of the
 * conversation at each model call, which is the number of tokens that the call used.
 */
export class UsageMeter {
  /** When Claude Code's usage limit resets, if it has hit one. */
  resetsAt: number | undefined;
  readonly #reportUsage: (usage: Usage) => void;
  readonly #thoughtCounter: ThoughtCounter | undefined;
  readonly #calls = new Map<string | number, Tokens>();
  #call = 0;
  #isExact = false;
  #costUsd: number | null = null;
  #lastReport = '';

  /** `thoughtCounter` is for an agent that leaves thought tokens out of its usage reports. */
  constructor(reportUsage: (usage: Usage) => void, thoughtCounter?: ThoughtCounter) {
    this.#reportUsage = reportUsage;
    this.#thoughtCounter = thoughtCounter;
  }

  /** After a tool has finished, the next usage report belongs to a new model call. */
  toolFinished(): void {
    this.#call++;
  }

  context({ used, cost }: UsageUpdate): void {
    if (!this.#isExact) this.#calls.set(this.#call, { input: used, output: 0 });
    if (cost?.currency === 'USD') this.#costUsd = cost.amount;
    this.#report(this.#sum());
  }

  /** Claude Code runs tools while its reply still streams, so its calls are told apart by their ids. */
  claude({ message, rate_limit_info: limit }: ClaudeMessage): void {
    if (limit?.status === 'rejected' && limit.resetsAt) this.resetsAt = limit.resetsAt * 1000;
    if (!message?.id || !message.usage) return;
    if (!this.#isExact) this.#calls.clear();
    this.#isExact = true;
    const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens, output_tokens } = message.usage;
    const input = (input_tokens ?? 0) + (cache_read_input_tokens ?? 0) + (cache_creation_input_tokens ?? 0);
    this.#calls.set(message.id, { input, output: output_tokens ?? 0 });
    this.#report(this.#sum());
  }

  total({ usage }: PromptResponse): void {
    if (!usage?.totalTokens) return;
    const { totalTokens, inputTokens, outputTokens } = usage;
    const output = Math.min(outputTokens, totalTokens);
    const thoughts = Math.max(usage.thoughtTokens ?? 0, this.#thoughtCounter?.thoughtTokens() ?? 0);
    // Codex counts thoughts within its output. Gemini CLI counts them nowhere, not even in its total.
    const areLeftOut = (this.#thoughtCounter || thoughts > output) && totalTokens <= inputTokens + outputTokens;
    // Input is derived from the total, because agents differ on whether `inputTokens` includes cached tokens. The total
    // always does.
    this.#report({ input: totalTokens - output, output: output + (areLeftOut ? thoughts : 0) });
  }

  #sum(): Tokens {
    const sum = { input: 0, output: this.#thoughtCounter?.thoughtTokens() ?? 0 };
    for (const { input, output } of this.#calls.values()) {
      sum.input += input;
      sum.output += output;
    }
    return sum;
  }

  #report({ input, output }: Tokens): void {
    const usage = { inputTokens: input, outputTokens: output, costUsd: this.#costUsd };
    if (JSON.stringify(usage) !== this.#lastReport) this.#reportUsage(usage);
    this.#lastReport = JSON.stringify(usage);
  }
}
