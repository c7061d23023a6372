import type { ReactNode } from 'react';
import type { RunView } from '../../api/types.ts';
import { isSideRun } from '../../lib/core.ts';
import { humanise } from '../../lib/format.ts';
import { ItemCard } from '../../ui/lists/item-card.tsx';
import { FindingItem } from './findings/finding-item.tsx';

export function runFacts(run: RunView): Record<string, ReactNode> {
  if (!run.finished_at || isSideRun(run)) return {};
  return { Pulse: <span title={run.pulse.reason ?? undefined}>{humanise(run.pulse.status)}</span> };
}

export function RunFindings({ run: { pulse } }: { run: RunView }): ReactNode {
  return (
    <ItemCard title="What Pulse found">
      {[...pulse.findings, ...pulse.resolved].map((finding, index) => (
        <FindingItem key={index} finding={finding} />
      ))}
    </ItemCard>
  );
}
