import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { DecisionView } from '../../api/types.ts';
import { links } from '../../lib/links.ts';
import { kindOf } from './kinds.ts';

/** Links from a closed decision to the effect of its answer. */
export function ResultLink({ decision }: { decision: DecisionView }): ReactNode {
  const { href, label } = (kindOf(decision).resultLink ?? defaultResultLink)(decision);
  return (
    <Link href={href} className="button">
      {label}
    </Link>
  );
}

function defaultResultLink({ run, workflow }: DecisionView): { href: string; label: string } {
  return run
    ? { href: links.run(run), label: 'Follow the run' }
    : { href: links.workflow(workflow), label: 'See the workflow' };
}
