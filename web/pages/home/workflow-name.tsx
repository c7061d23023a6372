import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { WorkflowStatus } from '../../api/types.ts';
import { FEATURES } from '../../features.ts';
import { count } from '../../lib/core.ts';
import { links } from '../../lib/links.ts';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';

export function WorkflowName({ row }: { row: WorkflowStatus }): ReactNode {
  const { name, description, errors } = row;
  return (
    <div className="lines">
      <Link href={links.workflow(name)} className="name truncate">
        {name}
      </Link>
      <small className="truncate">
        {errors > 0 ? <StatusIndicator status="failed" label={`${count(errors, 'error')} in its file`} /> : description}
      </small>
      {FEATURES.map(({ home }, index) => home?.RowNote && <home.RowNote key={index} row={row} />)}
    </div>
  );
}
