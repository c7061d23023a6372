import type { ReactNode } from 'react';
import { path } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { DecisionView, WorkflowStatus, WorkflowTrend } from '../../api/types.ts';
import { Card } from '../../ui/card.tsx';
import { ItemCard } from '../../ui/item-card.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { DecisionItem } from '../decision/decision-item.tsx';
import { RunList } from '../run/run-list.tsx';
import { Trends } from './trends.tsx';
import { WorkflowSummary } from './workflow-summary.tsx';

interface Props {
  name: string;
  row: WorkflowStatus | undefined;
  /** The fleet's open decisions. */
  decisions: DecisionView[];
}

export function History({ name, row, decisions }: Props): ReactNode {
  const trend = useGet<WorkflowTrend>(
    path`/api/workflows/${name}/trend`,
    ({ workflow, type }) => workflow === name && /^(run\.finished|pulse\.|finding\.)/.test(type),
  );
  return (
    <>
      {row && <WorkflowSummary row={row} />}
      <ItemCard title="Waiting for your answer">
        {decisions.flatMap((each) => (each.workflow === name ? <DecisionItem key={each.id} decision={each} /> : []))}
      </ItemCard>
      <Loaded query={trend}>{(found) => <Trends trend={found} />}</Loaded>
      <Card title="Runs">
        <RunList workflow={name} />
      </Card>
    </>
  );
}
