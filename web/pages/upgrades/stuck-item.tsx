import type { ReactNode } from 'react';
import type { StandingView } from '../../api/types.ts';
import { to } from '../../lib/links.ts';
import { Item } from '../../ui/item.tsx';
import { Mark } from '../../ui/mark.tsx';
import { describeStrikes } from './standing.ts';

export function StuckItem({ standing: { workflow, status, stuck } }: { standing: StandingView }): ReactNode {
  if (!stuck) return null;
  return (
    <Item
      href={stuck.decision && !stuck.answer ? to.decision(stuck.decision) : to.upgrades(workflow)}
      icon="ladder"
      tone={status === 'blocked' ? 'bad' : 'warn'}
      title={stuck.reason}
      details={[<b key="of">{workflow}</b>, `${stuck.from} → ${stuck.to ?? 'none'}`, describeStrikes(stuck)]}
      aside={status !== 'blocked' && <Mark as="badge" status={status} />}
    />
  );
}
