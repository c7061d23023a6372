import type { ReactNode } from 'react';
import type { WorkflowStatus } from '../../api/types.ts';
import type { Figure } from '../../ui/layout/figures.tsx';
import type { Column } from '../../ui/lists/table.tsx';
import { LinkedText } from '../../ui/text/linked-text.tsx';
import type { Positioned } from '../slots.ts';
import { PulseStatus } from './status.tsx';

export const VERDICT_COLUMNS: Positioned<Column<WorkflowStatus>>[] = [
  {
    after: 'Workflow',
    name: 'Runs correctly',
    kind: 'wide',
    cell: ({ pulse }) => <Verdict of={pulse.runs_correctly} />,
  },
  { after: 'Workflow', name: 'Meets goal', kind: 'wide', cell: ({ pulse }) => <Verdict of={pulse.meets_goal} /> },
];

export function verdictFigures({ pulse: { runs_correctly, meets_goal } }: WorkflowStatus): Figure[] {
  return [
    {
      label: 'Runs correctly',
      value: <Verdict of={runs_correctly} />,
      detail: <LinkedText text={runs_correctly.reason ?? ''} />,
    },
    {
      label: 'Meets its goal',
      value: <Verdict of={meets_goal} />,
      detail: <LinkedText text={meets_goal.reason ?? ''} />,
    },
  ];
}

/** A narrow screen hides the verdict columns, so there a bad verdict is shown under the workflow's name. */
export function BadVerdicts({ row: { pulse } }: { row: WorkflowStatus }): ReactNode {
  return Object.entries({ 'Runs correctly': pulse.runs_correctly, 'Meets goal': pulse.meets_goal }).map(
    ([question, { answer }]) =>
      (answer === 'no' || answer === 'doubtful') && (
        <small key={question} className="unless-wide">
          <PulseStatus status={answer} label={`${question}: ${answer}`} />
        </small>
      ),
  );
}

function Verdict({ of: { answer, reason } }: { of: WorkflowStatus['pulse']['meets_goal'] }): ReactNode {
  return (
    <span title={reason ?? undefined}>
      <PulseStatus status={answer} />
    </span>
  );
}
