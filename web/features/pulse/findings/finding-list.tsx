import type { ReactNode } from 'react';
import { withQuery } from '../../../api/client.ts';
import { useList } from '../../../api/queries.ts';
import { Card } from '../../../ui/layout/card.tsx';
import { ItemList } from '../../../ui/lists/item-list.tsx';
import type { FindingView } from '../types.ts';
import { FindingItem } from './finding-item.tsx';

export function FindingList({ workflow, all }: { workflow?: string; all: boolean }): ReactNode {
  const list = useList<FindingView>(withQuery('/api/findings', { workflow, all }), ({ finding }) => finding !== null);
  return (
    <ItemList list={list} icon="pulse" emptyText={all ? 'Pulse has found nothing' : 'No finding is unresolved'}>
      {(finding) => <FindingItem key={finding.id} finding={finding} />}
    </ItemList>
  );
}

export function WorkflowFindings({ workflow }: { workflow: string }): ReactNode {
  return (
    <Card title="Findings">
      <FindingList workflow={workflow} all />
    </Card>
  );
}
