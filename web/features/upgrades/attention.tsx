import type { ReactNode } from 'react';
import { hasProjectError } from '../../api/queries.ts';
import type { Status } from '../../api/types.ts';
import { links } from '../../lib/links.ts';
import { Item } from '../../ui/lists/item.tsx';
import type { AttentionList } from '../slots.ts';
import { upgradesLink } from './links.ts';
import { useStuckUpgrades } from './queries.ts';
import { WorkflowUpgradeStatus } from './status.tsx';
import { describeStrikes } from './strikes.ts';
import type { UpgradeStatusView } from './types.ts';

export function useBlockedUpgrades(status: Status): AttentionList {
  const { data, error } = useStuckUpgrades();
  return {
    title: 'Blocked upgrades',
    noun: 'blocked upgrade',
    items: data?.map((row) => <StuckItem key={row.workflow} row={row} />),
    isLoading: !data && !error,
    // An error in the project's files fails this request too, and Home already shows that error.
    error: hasProjectError(status) ? null : error,
    decisions: data?.flatMap(({ stuck }) => stuck?.decision ?? []),
  };
}

function StuckItem({ row }: { row: UpgradeStatusView }): ReactNode {
  const { workflow, status, stuck } = row;
  if (!stuck) return null;
  return (
    <Item
      href={stuck.decision && !stuck.answer ? links.decision(stuck.decision) : upgradesLink(workflow)}
      icon="ladder"
      tone={status === 'blocked' ? 'bad' : 'warn'}
      title={stuck.reason}
      details={[<b key="of">{workflow}</b>, `${stuck.from} → ${stuck.to ?? 'none'}`, describeStrikes(stuck)]}
      aside={<WorkflowUpgradeStatus as="badge" row={row} />}
    />
  );
}
