import type { Spent } from '../../api/types.ts';
import { describeCost, formatCost, formatNumber } from '../../lib/format.ts';
import type { Column } from '../../ui/lists/table.tsx';

export function costOf({ cost_usd, unpriced_turns }: Spent): string {
  return describeCost(cost_usd, unpriced_turns);
}

export const SPENT_COLUMNS: Column<Spent>[] = [
  { name: 'Cost', kind: 'number', cell: costOf },
  { name: 'Side runs', kind: 'wide number', cell: ({ side_cost_usd: usd }) => (usd > 0 ? formatCost(usd) : null) },
  { name: 'Tokens', kind: 'wide number', cell: (spent) => formatNumber(spent.input_tokens + spent.output_tokens) },
  { name: 'Turns', kind: 'number', cell: ({ turns }) => formatNumber(turns) },
  {
    name: 'With no price',
    kind: 'wide number',
    cell: ({ unpriced_turns: turns }) => (turns > 0 ? formatNumber(turns) : null),
  },
];
