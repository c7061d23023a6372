import type { ReactNode } from 'react';
import type { Status } from '../../api/types.ts';
import { Card } from '../../ui/layout/card.tsx';
import { type Column, Table } from '../../ui/lists/table.tsx';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';
import { Time } from '../../ui/text/time.tsx';

const COLUMNS: Column<Status['workers'][number]>[] = [
  { name: 'Host', kind: 'main', cell: ({ host }) => <span className="name truncate">{host}</span> },
  { name: 'State', cell: () => <StatusIndicator status="alive" /> },
  { name: 'Process', kind: 'wide', cell: ({ pid }) => <code>{pid}</code> },
  { name: 'Version', kind: 'wide', cell: ({ version }) => <code>{version}</code> },
  { name: 'Started', cell: ({ started_at }) => <Time at={started_at} /> },
];

export function Workers({ workers }: Pick<Status, 'workers'>): ReactNode {
  if (workers.length === 0) return null;
  return (
    <Card title="Workers" count={workers.length}>
      <Table label="Workers" columns={COLUMNS} rows={workers} keyOf={({ id }) => id} />
    </Card>
  );
}
