import type { StepView } from '../../../app/views/run-view.ts';
import type { UsageView } from '../../../app/views/turn-view.ts';
import { count } from '../../../core/text/words.ts';
import { describeAllowance } from '../../../core/turns/usage.ts';

export function renderUsage(usage: UsageView | null): string {
  if (!usage) return '';
  return describeAllowance({ tokens: usage.input_tokens + usage.output_tokens, usd: usage.cost_usd ?? undefined });
}

/** The details of an agent's turns, for its step's row. */
export function turnDetails({ usage, waiting_until, history }: StepView): string[] {
  const refused = history.flatMap(({ tool_calls }) => tool_calls).filter((call) => call.refused).length;
  return [
    waiting_until ? `for a usage limit, until ${waiting_until}` : '',
    renderUsage(usage),
    refused > 0 ? `${count(refused, 'tool call')} refused` : '',
  ];
}
