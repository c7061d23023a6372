import type { ReactNode } from 'react';
import type { RecentCost } from '../../api/types.ts';
import { count } from '../../lib/core.ts';
import { describeCost, describeUsage } from '../../lib/format.ts';

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact' });

export function Cost({ of }: { of: RecentCost | undefined }): ReactNode {
  if (!of?.usage) return <span className="muted">–</span>;
  const { runs, usage, unpriced_turns } = of;
  const tokens = usage.input_tokens + usage.output_tokens;
  return (
    <span title={`${describeUsage(usage, unpriced_turns)}, over its last ${count(runs, 'run')}`}>
      {usage.cost_usd === null
        ? `${COMPACT.format(tokens / runs)} tokens`
        : describeCost(usage.cost_usd / runs, unpriced_turns)}
    </span>
  );
}
