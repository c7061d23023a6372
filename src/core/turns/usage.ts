import { count } from '../text/words.ts';
import type { Allowance, Usage } from './trace.ts';

/** Adds two usages. The sum is undefined if neither was reported, and its cost is null if neither has a cost. */
export function addUsage(a: Usage | undefined, b: Usage | undefined): Usage | undefined {
  if (!a || !b) return a ?? b;
  const costUsd = (a.costUsd ?? b.costUsd) === null ? null : inMicros((a.costUsd ?? 0) + (b.costUsd ?? 0));
  return { inputTokens: a.inputTokens + b.inputTokens, outputTokens: a.outputTokens + b.outputTokens, costUsd };
}

export function tokensOf(usage: Usage | undefined): number {
  return (usage?.inputTokens ?? 0) + (usage?.outputTokens ?? 0);
}

/** What a budget has left. It is negative once it is overdrawn. */
export function remainder({ tokens, usd }: Allowance, spent: Usage | undefined): Allowance {
  return {
    ...(tokens !== undefined && { tokens: tokens - tokensOf(spent) }),
    ...(usd !== undefined && { usd: inMicros(usd - (spent?.costUsd ?? 0)) }),
  };
}

export function describeAllowance({ tokens, usd }: Allowance): string {
  const parts = [tokens !== undefined && count(tokens, 'token'), usd !== undefined && formatCost(usd)];
  return parts.filter(Boolean).join(' and ');
}

function formatCost(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

/** Rounds to a millionth of a dollar, so that floating-point error does not make 0.1 + 0.2 exceed a budget of 0.3. */
function inMicros(usd: number): number {
  return Math.round(usd * 1e6) / 1e6;
}
