import type { ReactNode } from 'react';
import { withQuery } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import type { FindingView } from '../../api/types.ts';
import { ItemList } from '../../ui/item-list.tsx';
import { FindingItem } from './finding-item.tsx';

export function FindingList({ workflow, all }: { workflow?: string; all: boolean }): ReactNode {
  const list = useList<FindingView>(withQuery('/api/findings', { workflow, all }), ({ finding }) => finding !== null);
  return (
    <ItemList list={list} icon="pulse" none={all ? 'Pulse has found nothing' : 'No finding is unresolved'}>
      {(finding) => <FindingItem key={finding.id} finding={finding} />}
    </ItemList>
  );
}
