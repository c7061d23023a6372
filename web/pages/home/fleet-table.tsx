import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { WorkflowStatus } from '../../api/types.ts';
import { FEATURES } from '../../features.ts';
import { links } from '../../lib/links.ts';
import { type Column, Table } from '../../ui/lists/table.tsx';
import { Time } from '../../ui/text/time.tsx';
import { RunStatus } from '../run/run-status.tsx';
import { Cost } from './cost.tsx';
import { RecentRuns } from './recent-runs.tsx';
import { useCosts } from './use-costs.ts';
import { WorkflowName } from './workflow-name.tsx';

const BUILT_IN: Column<WorkflowStatus>[] = [
  { name: 'Workflow', kind: 'main', cell: (row) => <WorkflowName row={row} /> },
  { name: 'Recent runs', kind: 'wide', cell: ({ recent }) => (recent[0] ? <RecentRuns statuses={recent} /> : null) },
  {
    name: 'Last run',
    cell: ({ last_run }) =>
      last_run && (
        <Link href={links.run(last_run.id)} className="lines plain">
          <RunStatus run={last_run} />
          <small className="indented">
            <Time at={last_run.created_at} />
          </small>
        </Link>
      ),
  },
  { name: 'Contract', kind: 'widest', cell: ({ contract }) => contract && <code>{contract}</code> },
];

const ADDED = FEATURES.flatMap(({ home }) => home?.columns ?? []);

const COLUMNS = BUILT_IN.flatMap((column) => [column, ...ADDED.filter(({ after }) => after === column.name)]);

export function FleetTable({ rows }: { rows: WorkflowStatus[] }): ReactNode {
  const costs = useCosts(rows.map(({ name }) => name));
  const cost: Column<WorkflowStatus> = {
    name: 'Cost per run',
    kind: 'widest number',
    cell: ({ name }) => <Cost of={costs.get(name)} />,
  };
  return <Table label="Workflows" columns={[...COLUMNS, cost]} rows={rows} keyOf={({ name }) => name} />;
}
