import type { ReactNode } from 'react';
import type { WorkflowStatus } from '../../api/types.ts';
import { useParams } from '../../lib/use-params.ts';
import { Capped } from '../../ui/capped.tsx';
import { Card } from '../../ui/card.tsx';
import { Empty } from '../../ui/empty.tsx';
import { SearchBox } from '../../ui/search-box.tsx';
import { Tabs } from '../../ui/tabs.tsx';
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
        <Capped key={get('q') + get('show')} items={shown} step={50}>
          {(rows) => <FleetTable rows={rows} />}
        </Capped>
      )}
    </Card>
  );
}
