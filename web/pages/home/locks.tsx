import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Status } from '../../api/types.ts';
import { count, reveal, shortPath } from '../../lib/core.ts';
import { links } from '../../lib/links.ts';
import { Card } from '../../ui/layout/card.tsx';
import { type Column, Table } from '../../ui/lists/table.tsx';
import { Time } from '../../ui/text/time.tsx';

const COLUMNS: Column<Status['locks'][number]>[] = [
  { name: 'Lock', kind: 'main', cell: ({ name }) => <span className="name truncate">{reveal(name)}</span> },
  {
    name: 'Held by',
    cell: ({ holder }) =>
      holder && (
        <Link href={links.run(holder.run, { step: holder.path })}>
          {holder.workflow}: {shortPath(holder.path)}
        </Link>
      ),
  },
  { name: 'Taken', kind: 'wide', cell: ({ holder }) => holder && <Time at={holder.since} /> },
  {
    name: 'Waiting',
    cell: ({ waiting }) =>
      waiting[0] ? (
        <Link href={links.run(waiting[0].run, { step: waiting[0].path })}>{count(waiting.length, 'step')}</Link>
      ) : (
        'None'
      ),
  },
];

export function Locks({ locks }: Pick<Status, 'locks'>): ReactNode {
  if (locks.length === 0) return null;
  return (
    <Card title="Locks" count={locks.length}>
      <Table label="Locks" columns={COLUMNS} rows={locks} keyOf={({ name }) => name} />
    </Card>
  );
}
