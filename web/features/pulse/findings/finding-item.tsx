import type { ReactNode } from 'react';
import { path } from '../../../api/client.ts';
import { count } from '../../../lib/core.ts';
import { Item } from '../../../ui/lists/item.tsx';
import { Time } from '../../../ui/text/time.tsx';
import { PulseStatus } from '../status.tsx';
import type { FindingView } from '../types.ts';
import { needsPerson } from './needs-person.ts';

export function FindingItem({ finding, isBrief }: { finding: FindingView; isBrief?: boolean }): ReactNode {
  const { id, workflow, step, rule, severity, status, message, opened_at } = finding;
  return (
    <Item
      href={path`/findings/${id}`}
      icon="pulse"
      tone={needsPerson(finding) ? 'bad' : 'quiet'}
      title={message}
      details={[
        <b key="of">{workflow}</b>,
        step,
        rule,
        !isBrief && count(finding.count, 'run'),
        <Time key="at" at={opened_at} />,
      ]}
      aside={!isBrief && <PulseStatus as="badge" status={status === 'open' ? severity : status} />}
    />
  );
}
