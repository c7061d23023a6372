import type { ReactNode } from 'react';
import { useParams } from '../../lib/use-params.ts';
import { Page } from '../../ui/page.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { RunList } from './run-list.tsx';

const TABS = [
  { id: '', label: 'All' },
  { id: 'queued,running', label: 'Under way' },
  { id: 'waiting', label: 'Waiting' },
  { id: 'failed,blocked', label: 'Failed' },
  { id: 'succeeded', label: 'Succeeded' },
  { id: 'stopped,cancelled', label: 'Stopped' },
];

export function RunsPage(): ReactNode {
  const status = useParams().get('status');
  return (
    <Page title="Runs" summary="Across the fleet, newest first.">
      <div className="card">
        <Tabs label="Status" param="status" tabs={TABS} current={status} />
        <RunList status={status} />
      </div>
    </Page>
  );
}
