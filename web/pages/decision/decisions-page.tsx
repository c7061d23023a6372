import type { ReactNode } from 'react';
import { withQuery } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import type { DecisionView } from '../../api/types.ts';
import { useParams } from '../../lib/use-params.ts';
import { Tabs } from '../../ui/controls/tabs.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { ItemList } from '../../ui/lists/item-list.tsx';
import { DecisionItem } from './decision-item.tsx';

const TABS = [
  { id: '', label: 'Open' },
  { id: 'decided', label: 'Decided' },
  { id: 'withdrawn', label: 'Withdrawn' },
];

export function DecisionsPage(): ReactNode {
  const status = useParams().get('status');
  const list = useList<DecisionView>(withQuery('/api/decisions', { status }), ({ decision }) => decision !== null);
  return (
    <Page title="Decisions" summary="Every question that has been put to you, and who answered it.">
      <div className="card">
        <Tabs label="Status" param="status" tabs={TABS} current={status} />
        <ItemList
          list={list}
          icon="checkpoint"
          emptyText={status ? `None has been ${status}` : 'Nothing waits for an answer'}
        >
          {(decision) => <DecisionItem key={decision.id} decision={decision} />}
        </ItemList>
      </div>
    </Page>
  );
}
