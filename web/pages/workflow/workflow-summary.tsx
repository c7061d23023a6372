import type { ReactNode } from 'react';
import type { WorkflowStatus } from '../../api/types.ts';
import { FEATURES } from '../../features.ts';

export function WorkflowSummary({ row }: { row: WorkflowStatus }): ReactNode {
  const figures = FEATURES.flatMap(({ workflow }) => workflow?.figures?.(row) ?? []);
  if (figures.length === 0) return null;
  return (
    <dl className="card figures">
      {figures.map(({ label, value, detail }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd className="figure">{value}</dd>
          <dd>
            <small>{detail}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}
