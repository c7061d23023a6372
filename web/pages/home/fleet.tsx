import type { ReactNode } from 'react';
import type { WorkflowStatus } from '../../api/types.ts';
import { useParams } from '../../lib/use-params.ts';
import { SearchBox } from '../../ui/controls/search-box.tsx';
import { Tabs } from '../../ui/controls/tabs.tsx';
import { Empty } from '../../ui/feedback/empty.tsx';
import { Card } from '../../ui/layout/card.tsx';
import { Paged } from '../../ui/lists/paged.tsx';
import { FILTERS, search } from './filters.ts';
import { FleetTable } from './fleet-table.tsx';

export function Fleet({ workflows }: { workflows: WorkflowStatus[] }): ReactNode {
  const { get } = useParams();
  if (workflows.length === 0)
    return (
      <Card title="Workflows">
        <Empty icon="workflow" title="There are no workflows yet">
          <p>
            Run <code>countersign init</code>, or add <code>workflows/NAME/workflow.yaml</code>.
          </p>
        </Empty>
      </Card>
    );
  const found = search(workflows, get('q'));
  const filter = FILTERS.find(({ id }) => id === get('show'));
  const shown = filter ? found.filter(filter.matches) : found;
  const tabs = FILTERS.map(({ id, label, matches }) => ({ id, label, count: found.filter(matches).length }));
  return (
    <Card title="Workflows" aside={<SearchBox label="Search workflows" />}>
      <Tabs label="Filter" param="show" tabs={tabs} current={filter?.id ?? ''} />
      {shown.length === 0 ? (
        <Empty icon="search" title="No workflow matches" />
      ) : (
        <Paged key={get('q') + get('show')} items={shown} pageSize={50}>
          {(rows) => <FleetTable rows={rows} />}
        </Paged>
      )}
    </Card>
  );
}
