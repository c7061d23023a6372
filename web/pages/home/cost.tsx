import type { ReactNode } from 'react';
import type { RecentCost } from '../../api/types.ts';
import { count } from '../../lib/core.ts';
import { describeUsage, formatCost } from '../../lib/format.ts';

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact' });

export function Cost({ of }: { of: RecentCost | undefined }): ReactNode {
  if (!of?.usage) return <span className="muted">–</span>;
  const { runs, usage } = of;
  const tokens = usage.input_tokens + usage.output_tokens;
  return (
    <span title={`${describeUsage(usage)}, over its last ${count(runs, 'run')}`}>
      {usage.cost_usd === null ? `${COMPACT.format(tokens / runs)} tokens` : formatCost(usage.cost_usd / runs)}
    </span>
  );
}
