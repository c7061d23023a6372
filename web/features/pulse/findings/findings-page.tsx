import type { ReactNode } from 'react';
import { useParams } from '../../../lib/use-params.ts';
import { Tabs } from '../../../ui/controls/tabs.tsx';
import { Page } from '../../../ui/layout/page.tsx';
import { FindingList } from './finding-list.tsx';

const TABS = [
  { id: '', label: 'Unresolved' },
  { id: 'all', label: 'All' },
];

export function FindingsPage(): ReactNode {
  const all = useParams().get('show') === 'all';
  return (
    <Page title="Findings" summary="Where Pulse saw a run depart from its own history.">
      <div className="card">
        <Tabs label="Status" param="show" tabs={TABS} current={all ? 'all' : ''} />
        <FindingList all={all} />
      </div>
    </Page>
  );
}
