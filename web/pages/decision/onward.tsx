import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useOpenDecisions } from '../../api/queries.ts';
import type { DecisionView } from '../../api/types.ts';
import { to } from '../../lib/links.ts';

/** Where to go from a decision that is over: to what it set going, or to the next that waits. */
export function Onward({ decision: { id, kind, workflow, run } }: { decision: DecisionView }): ReactNode {
  const next = useOpenDecisions().data?.find((other) => other.id !== id);
  const [href, label] =
    kind === 'upgrade'
      ? [to.upgrades(workflow), 'See its upgrades']
      : run && kind !== 'repair'
        ? [to.run(run), 'Follow the run']
        : [to.workflow(workflow), 'See the workflow'];
  return (
    <div className="actions">
      <Link href={href} className="button">
        {label}
      </Link>
      {next && (
        <Link href={to.decision(next.id)} className="button primary">
          Next decision
        </Link>
      )}
    </div>
  );
}
