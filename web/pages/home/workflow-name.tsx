import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { WorkflowStatus } from '../../api/types.ts';
import { FEATURES } from '../../features.ts';
import { count } from '../../lib/core.ts';
import { to } from '../../lib/links.ts';
import { Mark } from '../../ui/mark.tsx';

export function WorkflowName({ row }: { row: WorkflowStatus }): ReactNode {
  const { name, description, errors } = row;
  return (
    <div className="lines">
      <Link href={to.workflow(name)} className="name clip">
        {name}
      </Link>
      <small className="clip">
        {errors > 0 ? <Mark status="failed" label={`${count(errors, 'error')} in its file`} /> : description}
      </small>
      {FEATURES.map(({ home }, index) => home?.RowNote && <home.RowNote key={index} row={row} />)}
    </div>
  );
}
