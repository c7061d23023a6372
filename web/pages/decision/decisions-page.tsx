import type { ReactNode } from 'react';
import { withQuery } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import type { DecisionView } from '../../api/types.ts';
import { useParams } from '../../lib/use-params.ts';
import { ItemList } from '../../ui/item-list.tsx';
import { Page } from '../../ui/page.tsx';
import { Tabs } from '../../ui/tabs.tsx';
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
          none={status ? `None has been ${status}` : 'Nothing waits for an answer'}
        >
          {(decision) => <DecisionItem key={decision.id} decision={decision} />}
        </ItemList>
      </div>
    </Page>
  );
}
