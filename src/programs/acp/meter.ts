import type { PromptResponse, UsageUpdate } from '@agentclientprotocol/sdk/unstable';
import type { Usage } from '../../core/turns/trace.ts';

interface Tokens {
  input: number;
  output: number;
}

interface Thinker {
  thoughtTokens(): number;
}

/** The part of Claude Code's own messages that we read. */
export interface ClaudeMessage {
  message?: { id?: string; usage?: Record<string, number | undefined> };
  rate_limit_info?: { status?: string; resetsAt?: number };
}

/**
 * Adds up what a turn uses. ACP gives tokens only at the end, but as it goes it gives the size of the conversation
 * at each call to the model, which is what that call used.
 */
export class Meter {
  /** When the usage limit that turned Claude Code away lifts. */
  resetsAt: number | undefined;
  readonly #spend: (usage: Usage) => void;
  readonly #thinker: Thinker | undefined;
  readonly #calls = new Map<string | number, Tokens>();
  #call = 0;
  #isExact = false;
  #costUsd: number | null = null;
  #told = '';

  /** `thinker` counts the thought tokens of an agent that leaves them out of its sizes and totals. */
  constructor(spend: (usage: Usage) => void, thinker?: Thinker) {
    this.#spend = spend;
    this.#thinker = thinker;
  }

  /** Once a tool has answered, the next size is that of another call. */
  toolFinished(): void {
    this.#call++;
  }

  context({ used, cost }: UsageUpdate): void {
    if (!this.#isExact) this.#calls.set(this.#call, { input: used, output: 0 });
    if (cost?.currency === 'USD') this.#costUsd = cost.amount;
    this.#tell(this.#sum());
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
    this.#tell(this.#sum());
  }

  total({ usage }: PromptResponse): void {
    if (!usage?.totalTokens) return;
    const { totalTokens, inputTokens, outputTokens } = usage;
    const output = Math.min(outputTokens, totalTokens);
    const thoughts = Math.max(usage.thoughtTokens ?? 0, this.#thinker?.thoughtTokens() ?? 0);
    // Codex counts thoughts within its output. Gemini CLI counts them nowhere, not even in its total.
    const areLeftOut = (this.#thinker || thoughts > output) && totalTokens <= inputTokens + outputTokens;
    // Agents differ on whether their input counts cached tokens. Their total does.
    this.#tell({ input: totalTokens - output, output: output + (areLeftOut ? thoughts : 0) });
  }

  #sum(): Tokens {
    const sum = { input: 0, output: this.#thinker?.thoughtTokens() ?? 0 };
    for (const { input, output } of this.#calls.values()) {
      sum.input += input;
      sum.output += output;
    }
    return sum;
  }

  #tell({ input, output }: Tokens): void {
    const usage = { inputTokens: input, outputTokens: output, costUsd: this.#costUsd };
    if (JSON.stringify(usage) !== this.#told) this.#spend(usage);
    this.#told = JSON.stringify(usage);
  }
}
