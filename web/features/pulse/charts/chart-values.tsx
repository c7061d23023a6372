import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatMoment } from '../../../lib/format.ts';
import { links } from '../../../lib/links.ts';
import { type Column, Table } from '../../../ui/lists/table.tsx';
import { type Point, remarksOn, type Series } from './series.ts';

/** A chart's data as a table, for people who use a keyboard or a screen reader. */
export function ChartValues({ title, series: { points, format } }: { title: string; series: Series }): ReactNode {
  const columns: Column<Point>[] = [
    { name: 'Run', cell: ({ run, at }) => <Link href={links.run(run)}>{formatMoment(at)}</Link> },
    { name: 'Value', kind: 'number', cell: ({ value }) => (value === null ? null : format(value)) },
    { name: 'Remarks', kind: 'main wraps', cell: (point) => remarksOn(point).join('; ') },
  ];
  return (
    <div className="chart-values">
      <Table label={title} columns={columns} rows={points.toReversed()} keyOf={({ run }) => run} />
    </div>
  );
}
