import type { ReactNode } from 'react';
import type { DecisionView, WorkflowStatus } from '../../api/types.ts';
import { FEATURES } from '../../features.ts';
import { Card } from '../../ui/layout/card.tsx';
import { DecisionCard } from '../decision/decision-card.tsx';
import { RunList } from '../run/run-list.tsx';
import { WorkflowSummary } from './workflow-summary.tsx';

interface Props {
  name: string;
  row: WorkflowStatus | undefined;
  /** The fleet's open decisions. */
  decisions: DecisionView[];
}

export function History({ name, row, decisions }: Props): ReactNode {
  return (
    <>
      {row && <WorkflowSummary row={row} />}
      <DecisionCard title="Waiting for your answer" decisions={decisions.filter(({ workflow }) => workflow === name)} />
      {FEATURES.map(({ workflow }, index) => workflow?.History && <workflow.History key={index} workflow={name} />)}
      <Card title="Runs">
        <RunList workflow={name} />
      </Card>
    </>
  );
}
