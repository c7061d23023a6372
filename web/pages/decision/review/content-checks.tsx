import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ShownDecision } from '../../../api/types.ts';
import { RAN_ON, reveal } from '../../../lib/core.ts';
import { links } from '../../../lib/links.ts';
import { Icon } from '../../../ui/icon.tsx';
import { Card } from '../../../ui/layout/card.tsx';

/** Only a check that passed on this very content is green. Failures come first. */
export function ContentChecks({ decision: { run, kind, content, checks } }: { decision: ShownDecision }): ReactNode {
  if (!run || kind !== 'checkpoint' || content.length === 0) return null;
  const current = checks.filter(({ passed, ran_on }) => passed && ran_on === 'this').length;
  const summary =
    checks.length === 0 ? 'None ran on this content' : `${current} of ${checks.length} passed on this content`;
  return (
    <Card title="Checks" aside={<small>{summary}</small>}>
      <ul className="content-checks">
        {checks
          .toSorted((a, b) => Number(a.passed) - Number(b.passed))
          .map(({ step, path, check, passed, ran_on }, index) => (
            <li key={index}>
              <span className={passed ? (ran_on === 'this' ? 'good' : 'quiet') : 'bad'}>
                <Icon name={passed ? (ran_on === 'earlier' ? 'skipped' : 'succeeded') : 'failed'} />
              </span>
              <div className="lines">
                <Link href={links.run(run, { step: path })} className="plain">
                  {reveal(check === null ? step : `${step}: ${check}`)}
                </Link>
                <small>
                  {passed ? 'Passed' : 'Failed'} {RAN_ON[ran_on]}
                </small>
              </div>
            </li>
          ))}
      </ul>
    </Card>
  );
}
