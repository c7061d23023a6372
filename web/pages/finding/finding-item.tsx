import type { ReactNode } from 'react';
import type { FindingView } from '../../api/types.ts';
import { count } from '../../lib/core.ts';
import { to } from '../../lib/links.ts';
import { Item } from '../../ui/item.tsx';
import { Mark } from '../../ui/mark.tsx';
import { Time } from '../../ui/time.tsx';
import { needsPerson } from './needs-person.ts';

export function FindingItem({ finding, isBrief }: { finding: FindingView; isBrief?: boolean }): ReactNode {
  const { id, workflow, step, rule, severity, status, message, opened_at } = finding;
  return (
    <Item
      href={to.finding(id)}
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
      aside={!isBrief && <Mark as="badge" status={status === 'open' ? severity : status} />}
    />
  );
}
