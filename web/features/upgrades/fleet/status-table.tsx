import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { reveal } from '../../../lib/core.ts';
import { useParams } from '../../../lib/use-params.ts';
import { Capped } from '../../../ui/capped.tsx';
import { Card } from '../../../ui/card.tsx';
import { Empty } from '../../../ui/empty.tsx';
import { SearchBox } from '../../../ui/search-box.tsx';
import { type Column, Table } from '../../../ui/table.tsx';
import { upgradesLink } from '../links.ts';
import { UpgradeStatus } from '../status.tsx';
import type { RungView, StandingView } from '../types.ts';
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

export function Standings({ rungs, fleet }: { rungs: RungView[]; fleet: StandingView[] }): ReactNode {
  const text = useParams().get('q').trim().toLowerCase();
  const rows = fleet
    .filter(({ workflow }) => workflow.toLowerCase().includes(text))
    .sort((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
  const columns: Column<StandingView>[] = [
    {
      name: 'Workflow',
      kind: 'main',
      cell: ({ workflow, stuck }) => (
        <div className="lines">
          <Link href={upgradesLink(workflow)} className="name clip">
            {workflow}
          </Link>
          {stuck && <small className="clip">{reveal(stuck.reason)}</small>}
        </div>
      ),
    },
    { name: 'Status', cell: ({ status }) => <UpgradeStatus status={status} /> },
    { name: 'Contract', cell: ({ contract }) => contract && <code>{contract}</code> },
    ...rungs.slice(-TOP_RUNGS).map((rung) => ({
      name: rung.to,
      kind: 'wide centred',
      cell: (row: StandingView) =>
        progressOf(row, rung) === 'unknown' ? null : <UpgradeStatus as="icon" status={progressOf(row, rung)} />,
    })),
  ];
  return (
    <Card title="The fleet" count={rows.length} aside={<SearchBox label="Search workflows" />}>
      {rows.length === 0 ? (
        <Empty icon="search" title="No workflow matches" />
      ) : (
        <Capped items={rows} step={50}>
          {(shown) => <Table label="Workflows" columns={columns} rows={shown} keyOf={({ workflow }) => workflow} />}
        </Capped>
      )}
    </Card>
  );
}
