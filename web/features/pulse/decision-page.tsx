import type { ReactNode } from 'react';
import { useRun } from '../../api/queries.ts';
import { ErrorNotice } from '../../ui/feedback/error-notice.tsx';
import { ItemCard } from '../../ui/lists/item-card.tsx';
import { FindingItem } from './findings/finding-item.tsx';

export function DecisionFindings({ run }: { run: string }): ReactNode {
  const { data, error } = useRun(run);
  if (!data) return <ErrorNotice error={error} />;
  return (
    <ItemCard title="What Pulse found in this run">
      {data.pulse.findings.map((finding) => (
        <FindingItem key={finding.id} finding={finding} isBrief />
      ))}
    </ItemCard>
  );
}
