import type { ReactNode } from 'react';
import type { RunView } from '../../api/types.ts';
import { describeActor, reveal, showItem } from '../../lib/core.ts';
import { Card } from '../../ui/layout/card.tsx';
import { Paged } from '../../ui/lists/paged.tsx';
import { type Column, Table } from '../../ui/lists/table.tsx';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';
import { Time } from '../../ui/text/time.tsx';

type Signal = RunView['signals'][number];

const COLUMNS: Column<Signal>[] = [
  {
    name: 'Signal',
    kind: 'main',
    cell: ({ name, data }) => (
      <div className="lines">
        <span className="name truncate">{reveal(name)}</span>
        {data !== null && <small className="truncate">{reveal(showItem(data))}</small>}
      </div>
    ),
  },
  {
    name: 'Status',
    cell: ({ status }) =>
      status === 'taken' ? (
        <StatusIndicator status="succeeded" label="Taken" />
      ) : (
        <StatusIndicator status="queued" label="Not taken" />
      ),
  },
  { name: 'Sent by', kind: 'wide', cell: ({ sent_by }) => describeActor(sent_by) },
  { name: 'Sent', cell: ({ sent_at }) => <Time at={sent_at} /> },
];

export function RunSignals({ run: { signals } }: { run: RunView }): ReactNode {
  if (signals.length === 0) return null;
  return (
    <Card title="Signals" count={signals.length}>
      <Paged items={signals} pageSize={10}>
        {(shown) => <Table label="Signals" columns={COLUMNS} rows={shown} keyOf={(row) => `${signals.indexOf(row)}`} />}
      </Paged>
    </Card>
  );
}
