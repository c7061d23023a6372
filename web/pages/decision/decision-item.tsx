import type { ReactNode } from 'react';
import type { DecisionView } from '../../api/types.ts';
import { describeActor } from '../../lib/core.ts';
import { firstLine } from '../../lib/format.ts';
import { links } from '../../lib/links.ts';
import { Item } from '../../ui/lists/item.tsx';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';
import { Time } from '../../ui/text/time.tsx';
import { Countdown } from './countdown.tsx';
import { kindOf } from './kinds.ts';
import { optionOf } from './options.ts';

export function DecisionItem({ decision }: { decision: DecisionView }): ReactNode {
  const { id, workflow, step, item, status, message, option, decided_by, decided_at, opened_at } = decision;
  const kind = kindOf(decision);
  const details = [
    <b key="of">{workflow}</b>,
    !kind.hidesStep && step,
    item,
    decided_by ? `decided by ${describeActor(decided_by)}` : kind.label,
    status === 'open' && decision.approvals > 1 && `${decision.answers.length} of ${decision.approvals} approvals`,
    <Time key="at" at={decided_at ?? opened_at} />,
  ];
  return (
    <Item
      href={links.decision(id)}
      icon={kind.icon ?? 'checkpoint'}
      tone={status === 'open' ? 'warn' : 'quiet'}
      title={firstLine(message)}
      details={details}
      aside={
        status === 'open' ? (
          <Countdown decision={decision} as="badge" />
        ) : (
          <StatusIndicator as="badge" status={status} label={optionOf(decision, option)?.label} />
        )
      }
    />
  );
}
