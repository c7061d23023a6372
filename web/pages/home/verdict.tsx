import type { ReactNode } from 'react';
import type { WorkflowStatus } from '../../api/types.ts';
import { Mark } from '../../ui/mark.tsx';

export function Verdict({ of: { answer, reason } }: { of: WorkflowStatus['pulse']['meets_goal'] }): ReactNode {
  return (
    <span title={reason ?? undefined}>
      <Mark status={answer} />
    </span>
  );
}
