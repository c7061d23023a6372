import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useOpenDecisions } from '../../api/queries.ts';
import type { DecisionView } from '../../api/types.ts';
import { links } from '../../lib/links.ts';
import { kindOf } from './kinds.ts';

/** Links from a closed decision to the effect of its answer, and to the next open decision. */
export function NextLinks({ decision }: { decision: DecisionView }): ReactNode {
  const next = useOpenDecisions().data?.find(({ id }) => id !== decision.id);
  const { href, label } = (kindOf(decision).resultLink ?? defaultResultLink)(decision);
  return (
    <div className="actions">
      <Link href={href} className="button">
        {label}
      </Link>
      {next && (
        <Link href={links.decision(next.id)} className="button primary">
          Next decision
        </Link>
      )}
    </div>
  );
}

function defaultResultLink({ run, workflow }: DecisionView): { href: string; label: string } {
  return run
    ? { href: links.run(run), label: 'Follow the run' }
    : { href: links.workflow(workflow), label: 'See the workflow' };
}
