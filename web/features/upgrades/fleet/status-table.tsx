import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useParams } from '../../../lib/use-params.ts';
import { SearchBox } from '../../../ui/controls/search-box.tsx';
import { Empty } from '../../../ui/feedback/empty.tsx';
import { Card } from '../../../ui/layout/card.tsx';
import { Paged } from '../../../ui/lists/paged.tsx';
import { type Column, Table } from '../../../ui/lists/table.tsx';
import { NamedText } from '../../../ui/text/linked-text.tsx';
import { upgradesLink } from '../links.ts';
import { UpgradeStatus, WorkflowUpgradeStatus } from '../status.tsx';
import type { RungView, UpgradeStatusView } from '../types.ts';
import { progressOf } from './progress.ts';

const TOP_RUNGS = 5;
const WORST_FIRST = [
  'blocked',
  'on_old',
  'unreadable',
  'upgrading',
  'owes',
  'unverified',
  'draft',
  'current',
  'off_ladder',
];

export function StatusTable({ rungs, fleet }: { rungs: RungView[]; fleet: UpgradeStatusView[] }): ReactNode {
  const text = useParams().get('q').trim().toLowerCase();
  const rows = fleet
    .filter(({ workflow }) => workflow.toLowerCase().includes(text))
    .sort((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
  const columns: Column<UpgradeStatusView>[] = [
    {
      name: 'Workflow',
      kind: 'main',
      cell: ({ workflow, stuck }) => (
        <div className="lines">
          <Link href={upgradesLink(workflow)} className="name truncate">
            {workflow}
          </Link>
          {stuck && (
            <small className="truncate">
              <NamedText text={stuck.reason} />
            </small>
          )}
        </div>
      ),
    },
    { name: 'Status', cell: (row) => <WorkflowUpgradeStatus row={row} /> },
    { name: 'Contract', cell: ({ contract }) => contract && <code>{contract}</code> },
    ...rungs.slice(-TOP_RUNGS).map((rung) => ({
      name: rung.to,
      kind: 'wide centred',
      cell: (row: UpgradeStatusView) =>
        progressOf(row, rung) === 'unknown' ? null : <UpgradeStatus as="icon" status={progressOf(row, rung)} />,
    })),
  ];
  return (
    <Card title="The fleet" count={rows.length} aside={<SearchBox label="Search workflows" />}>
      {rows.length === 0 ? (
        <Empty icon="search" title="No workflow matches" />
      ) : (
        <Paged items={rows} pageSize={50}>
          {(shown) => <Table label="Workflows" columns={columns} rows={shown} keyOf={({ workflow }) => workflow} />}
        </Paged>
      )}
    </Card>
  );
}
