import type { ReactNode } from 'react';
import { Page } from '../../ui/layout/page.tsx';
import { RunList } from './run-list.tsx';

export function RunsPage(): ReactNode {
  return (
    <Page title="Runs" summary="Across the fleet, newest first.">
      <div className="card">
        <RunList />
      </div>
    </Page>
  );
}
