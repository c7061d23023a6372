import type { ReactNode } from 'react';
import { describeActor } from '../../../lib/core.ts';
import { formatShortMoment } from '../../../lib/format.ts';
import { ItemCard } from '../../../ui/lists/item-card.tsx';
import { LinkedText } from '../../../ui/text/linked-text.tsx';
import { RunLink } from '../../../ui/text/run-link.tsx';
import { PulseStatus } from '../status.tsx';
import type { FindingDetail } from '../types.ts';

/** Each change of a finding's status, newest first, with who made it and why. */
export function StatusHistory({ history }: Pick<FindingDetail, 'history'>): ReactNode {
  if (history.length < 2) return null;
  return (
    <ItemCard title="History">
      {history
        .map(({ at, by, status, reason, run }, index) => (
          <li key={index} className="padded row lines">
            <span className="spread">
              <PulseStatus
                status={status}
                label={status === 'open' ? (index > 0 ? 'Reopened' : 'Opened') : undefined}
              />
              <small>{run ? <RunLink id={run} /> : `${describeActor(by)}, ${formatShortMoment(at)}`}</small>
            </span>
            {reason && (
              <span className="pre-wrap indented">
                <LinkedText text={reason} />
              </span>
            )}
          </li>
        ))
        .reverse()}
    </ItemCard>
  );
}
