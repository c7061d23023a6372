import type { LanguageModelUsage } from 'ai';
import type { ModelConfig } from '../../core/agents/turn-config.ts';
import type { Usage } from '../../core/turns/trace.ts';

const MILLION = 1_000_000;

/** The price of a cached input token, as a share of the normal input price, by model. */
const READ_SHARES: [RegExp, number][] = [
  [/\b(gpt-4o|o1|o3-mini)\b/, 0.5],
  [/\b(gpt-4\.1|o3|o4-mini|gemini-2\.0)\b/, 0.25],
  [/\b(claude|gpt-[5-9]|gemini|deepseek)\b/, 0.1],
];
const USUAL_READ_SHARE = 0.1;
/**
 * Chat Completions servers differ widely in their cache discount. Assuming a small one keeps a budget on the safe side.
 */
const UNKNOWN_READ_SHARE = 0.5;
const WRITE_SHARE = 1.25;

type Priced = Pick<ModelConfig, 'api' | 'model' | 'price'>;

/** Adds up what a turn's calls to its model use, and what they cost. */
export class Spending {
  readonly #agent: Priced;
  readonly #tokens = { input: 0, read: 0, written: 0, output: 0 };

  constructor(agent: Priced) {
    this.#agent = agent;
  }

  /** Gives the totals so far, or undefined if the server reported nothing for this call. */
  add({ inputTokens = 0, outputTokens = 0, inputTokenDetails, raw }: LanguageModelUsage): Usage | undefined {
    if (!inputTokens && !outputTokens) return undefined;
    // The SDK reads neither of these from Chat Completions, where some servers count thinking only in the total.
    const chat = (raw ?? {}) as { total_tokens?: number; prompt_tokens_details?: { cache_write_tokens?: number } };
    const tokens = this.#tokens;
    tokens.input += inputTokens;
    tokens.read += inputTokenDetails.cacheReadTokens ?? 0;
    tokens.written += inputTokenDetails.cacheWriteTokens ?? chat.prompt_tokens_details?.cache_write_tokens ?? 0;
    tokens.output += Math.max(outputTokens, (chat.total_tokens ?? 0) - inputTokens);
    return { inputTokens: tokens.input, outputTokens: tokens.output, costUsd: this.#cost() };
  }

  #cost(): number | null {
    const { api, model, price } = this.#agent;
    if (!price) return null;
    const known = READ_SHARES.find(([name]) => name.test(model.toLowerCase()))?.[1];
    const share = known ?? (api === 'chat' ? UNKNOWN_READ_SHARE : USUAL_READ_SHARE);
    const { input, read, written, output } = this.#tokens;
    const micros =
      Math.max(0, input - read - written) * price.input +
      read * (price.cache_read ?? price.input * share) +
      written * (price.cache_write ?? price.input * WRITE_SHARE) +
      output * price.output;
    return micros / MILLION;
  }
}
