import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { WorkflowStatus } from '../../api/types.ts';
import { count } from '../../lib/core.ts';
import { to } from '../../lib/links.ts';
import { Mark } from '../../ui/mark.tsx';

/** A narrow screen has no room for the verdicts' columns, so there a bad one is said here. */
export function WorkflowName({ row: { name, description, errors, pulse } }: { row: WorkflowStatus }): ReactNode {
  const verdicts = Object.entries({ 'Runs correctly': pulse.runs_correctly, 'Meets goal': pulse.meets_goal });
  return (
    <div className="lines">
      <Link href={to.workflow(name)} className="name clip">
        {name}
      </Link>
      <small className="clip">
        {errors > 0 ? <Mark status="failed" label={`${count(errors, 'error')} in its file`} /> : description}
      </small>
      {verdicts.map(
        ([question, { answer }]) =>
          (answer === 'no' || answer === 'doubtful') && (
            <small key={question} className="unless-wide">
              <Mark status={answer} label={`${question}: ${answer}`} />
            </small>
          ),
      )}
    </div>
  );
}
