import type { ReactNode } from 'react';
import { withQuery } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import type { DecisionView } from '../../api/types.ts';
import { useParams } from '../../lib/use-params.ts';
import { Tabs } from '../../ui/controls/tabs.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { ItemList } from '../../ui/lists/item-list.tsx';
import { DecisionItem } from './decision-item.tsx';
import { StartReviewing } from './inbox/next-button.tsx';

const TABS = [
  { id: '', label: 'Open' },
  { id: 'mine', label: 'Mine' },
  { id: 'decided', label: 'Decided' },
  { id: 'withdrawn', label: 'Withdrawn' },
];

export function DecisionsPage(): ReactNode {
  const status = useParams().get('status');
  const isMine = status === 'mine';
  const list = useList<DecisionView>(
    withQuery('/api/decisions', isMine ? { mine: 'true' } : { status }),
    ({ decision }) => decision !== null,
  );
  return (
    <Page
      title="Decisions"
      summary="Every question that has been put to you, and who answered it."
      actions={<StartReviewing />}
    >
      <div className="card">
        <Tabs label="Status" param="status" tabs={TABS} current={status} />
        <ItemList
          list={list}
          icon="checkpoint"
          emptyText={
            isMine
              ? 'Nothing waits for your answer'
              : status
                ? `None has been ${status}`
                : 'Nothing waits for an answer'
          }
        >
          {(decision) => <DecisionItem key={decision.id} decision={decision} />}
        </ItemList>
      </div>
    </Page>
  );
}
