import type { ReactNode } from 'react';
import { reveal } from '../../../lib/core.ts';
import { Empty } from '../../../ui/feedback/empty.tsx';
import { Notice } from '../../../ui/feedback/notice.tsx';
import { Facts } from '../../../ui/layout/facts.tsx';
import { Checks } from '../../../ui/lists/checks.tsx';
import type { AttemptProps } from './attempt-panel.tsx';

export function AttemptChecks({ attempt: { checks, metrics, concerns } }: AttemptProps): ReactNode {
  const measured = Object.entries(metrics).map(([name, value]) => [
    name,
    value.toLocaleString('en', { maximumSignificantDigits: 21 }),
  ]);
  if (checks.length + measured.length + concerns.length === 0) return <Empty icon="check" title="No check was made" />;
  return (
    <div className="padded stack">
      <Checks checks={checks} />
      {concerns.map((concern, index) => (
        <Notice key={index} tone="warn" title="It raised a concern">
          {reveal(concern)}
        </Notice>
      ))}
      {measured.length > 0 && (
        <>
          <h3>Metrics</h3>
          <Facts of={Object.fromEntries(measured)} />
        </>
      )}
    </div>
  );
}
