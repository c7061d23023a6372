import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { SpendView } from '../../api/types.ts';
import { useParams } from '../../lib/use-params.ts';
import { Card } from '../../ui/layout/card.tsx';
import { Paged } from '../../ui/lists/paged.tsx';
import { type Column, Table } from '../../ui/lists/table.tsx';
import { SPENT_COLUMNS } from './columns.ts';

type Row = SpendView['workflows'][number];

export function SpendByWorkflow({ workflows }: { workflows: Row[] }): ReactNode {
  const { href } = useParams();
  const most = workflows[0]?.cost_usd || 1;
  const name: Column<Row> = {
    name: 'Workflow',
    kind: 'main',
    cell: ({ workflow, cost_usd }) => (
      <div className="lines">
        <Link href={href({ workflow })} className="name truncate">
          {workflow}
        </Link>
        <span className="spend-share" style={{ width: `${(100 * cost_usd) / most}%` }} />
      </div>
    ),
  };
  return (
    <Card title="By workflow" count={workflows.length}>
      <Paged items={workflows} pageSize={25}>
        {(shown) => (
          <Table<Row>
            label="Spend by workflow"
            columns={[name, ...SPENT_COLUMNS]}
            rows={shown}
            keyOf={({ workflow }) => workflow}
          />
        )}
      </Paged>
    </Card>
  );
}
