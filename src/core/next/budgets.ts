import type { Allowance, Usage } from '../turns/trace.ts';
import { addUsage, describeAllowance, remainder, tokensOf } from '../turns/usage.ts';
import type { AgentStep } from '../workflow/workflow.ts';
import type { RunState, Visit } from './state.ts';

const MEASURES = ['tokens', 'usd'] as const;

interface Budget {
  whose: string;
  limit: Allowance;
  spent: Usage | undefined;
}

/** The smallest amount left in any budget that covers a visit, or the whole run. Empty if no budget applies. */
export function allowanceOf(state: RunState, visit?: Visit<AgentStep>): Allowance {
  const least: Allowance = {};
  for (const { limit, spent } of budgetsOver(state, visit)) {
    const left = remainder(limit, spent);
    for (const measure of MEASURES) {
      if (left[measure] !== undefined) least[measure] = Math.min(least[measure] ?? Infinity, left[measure]);
    }
  }
  return least;
}

/** Why no turn may start, if a budget has nothing left. */
export function whySpent(state: RunState, visit: Visit<AgentStep>): string | undefined {
  return explain(budgetsOver(state, visit), undefined, (left) => left <= 0);
}

/** The error for a turn whose usage takes it over a budget, if it does. */
export function whyOverdrawn(state: RunState, visit: Visit<AgentStep>, used: Usage | undefined): string | undefined {
  return used && explain(budgetsOver(state, visit), used, (left) => left < 0);
}

function budgetsOver({ workflow, created, spent }: RunState, visit: Visit<AgentStep> | undefined): Budget[] {
  return [
    { whose: "The step's budget", limit: visit?.step.budget, spent: visit?.own.spent },
    { whose: "The run's budget", limit: workflow.budget, spent },
    { whose: "The parent run's remaining budget", limit: created.allowance, spent },
  ].filter((budget): budget is Budget => budget.limit !== undefined);
}

function explain(budgets: Budget[], more: Usage | undefined, isOut: (left: number) => boolean): string | undefined {
  for (const { whose, limit, spent } of budgets) {
    const total = addUsage(spent, more);
    const measure = MEASURES.find((name) => isOut(remainder(limit, total)[name] ?? Infinity));
    if (!measure) continue;
    const amount = (value = 0): string => describeAllowance({ [measure]: Math.max(0, value) });
    const used = amount(measure === 'tokens' ? tokensOf(total) : (total?.costUsd ?? 0));
    return `${whose} of ${amount(limit[measure])} is spent (${used} used). Raise "budget", or retry the run to allow as much again.`;
  }
  return undefined;
}
