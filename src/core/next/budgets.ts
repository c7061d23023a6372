import type { Allowance, Usage } from '../turns/trace.ts';
import { addUsage, describeAllowance, remainder, tokensOf } from '../turns/usage.ts';
import type { RunState } from './state.ts';

const MEASURES = ['tokens', 'usd'] as const;

export interface Budget {
  /** Names the budget at the start of a sentence. */
  whose: string;
  limit: Allowance;
  spent: Usage | undefined;
}

/** A turn as the turns that share its budgets see it. */
export interface Spender {
  /** What was left of its budgets when it started. */
  allowance: Allowance;
  used: Usage | undefined;
  /** When its agent reports cost: after each model call, only when the turn ends, or not at all. */
  reportsCost: 'live' | 'late' | 'never';
}

/**
 * What a run and its children have used, as far as its own journal shows. A child that has not ended counts with what
 * it had used when it last parked. The children at the paths in `except` are left out.
 */
export function recordedUsage(state: RunState, except?: ReadonlyMap<string, unknown>): Usage | undefined {
  let total = state.spent;
  for (const visit of state.visits.values())
    if (visit.kind === 'workflow' && !except?.has(visit.path)) total = addUsage(total, visit.own.spent);
  return total;
}

/** The smallest amount left in any of the budgets. Empty if there are none. */
export function allowanceOf(budgets: Budget[]): Allowance {
  const least: Allowance = {};
  for (const { limit, spent } of budgets) {
    const left = remainder(limit, spent);
    for (const measure of MEASURES) {
      if (left[measure] !== undefined) least[measure] = Math.min(least[measure] ?? Infinity, left[measure]);
    }
  }
  return least;
}

/** Why no turn may start, if a budget has nothing left. */
export function whySpent(budgets: Budget[]): string | undefined {
  return explain(budgets, (left) => left <= 0);
}

/** Why running turns must stop, if a budget has been passed. */
export function whyOverdrawn(budgets: Budget[]): string | undefined {
  return explain(budgets, (left) => left < 0);
}

/**
 * Whether a turn may start beside the others under a budget. A cost that is reported late cannot be watched, so such
 * turns run together with others only if the budget covers all that each of them is allowed. A turn that reports
 * no cost takes nothing from the budget, so it neither waits nor is waited for.
 */
export function mayStartBeside({ limit, spent }: Budget, turn: Spender, others: Spender[]): boolean {
  const all = [turn, ...others].filter(({ reportsCost }) => reportsCost !== 'never');
  if (turn.reportsCost === 'never' || all.length === 1) return true;
  if (all.every(({ reportsCost }) => reportsCost === 'live')) return true;
  const unused = all.map(({ allowance, used }) => Math.max(0, remainder(allowance, used).usd ?? 0));
  const costUsd = unused.reduce((sum, usd) => sum + usd);
  return (remainder(limit, addUsage(spent, { inputTokens: 0, outputTokens: 0, costUsd })).usd ?? 0) >= 0;
}

function explain(budgets: Budget[], isOut: (left: number) => boolean): string | undefined {
  for (const { whose, limit, spent } of budgets) {
    const measure = MEASURES.find((name) => isOut(remainder(limit, spent)[name] ?? Infinity));
    if (!measure) continue;
    const amount = (value = 0): string => describeAllowance({ [measure]: Math.max(0, value) });
    const used = amount(measure === 'tokens' ? tokensOf(spent) : (spent?.costUsd ?? 0));
    return `${whose} of ${amount(limit[measure])} is spent (${used} used). Raise "budget", or retry the run to allow as much again.`;
  }
  return undefined;
}
