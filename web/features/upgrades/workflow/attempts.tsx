import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useParams } from '../../../lib/use-params.ts';
import { Empty } from '../../../ui/feedback/empty.tsx';
import { Card } from '../../../ui/layout/card.tsx';
import { Time } from '../../../ui/text/time.tsx';
import { UpgradeStatus } from '../status.tsx';
import type { UpgradeStatusView } from '../types.ts';
import { UpgradeAttempt } from './upgrade-attempt.tsx';

export function Attempts({ attempts }: Pick<UpgradeStatusView, 'attempts'>): ReactNode {
  const { get, href } = useParams();
  const selected = get('attempt') || attempts[0]?.id;
  if (!selected)
    return (
      <div className="card">
        <Empty icon="ladder" title="No rung has been tried on it" />
      </div>
    );
  return (
    <div className="master-detail">
      <Card title="Attempts" count={attempts.length}>
        <ul className="outline">
          {attempts.map(({ id, from, to, result, finished_at }) => (
            <li key={id}>
              <Link
                href={href({ attempt: id })}
                replace
                className="outline-line plain-line"
                aria-current={id === selected}
              >
                <span className="outline-name">
                  <UpgradeStatus as="icon" status={result} />
                  {from} → {to}
                </span>
                <small>
                  <Time at={finished_at} />
                </small>
              </Link>
            </li>
          ))}
        </ul>
      </Card>
      <UpgradeAttempt id={selected} />
    </div>
  );
}
