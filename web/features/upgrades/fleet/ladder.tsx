import type { ReactNode } from 'react';
import { Card } from '../../../ui/layout/card.tsx';
import { Paged } from '../../../ui/lists/paged.tsx';
import { type Column, Table } from '../../../ui/lists/table.tsx';
import { UpgradeStatus } from '../status.tsx';
import type { RungView, UpgradeStatusView } from '../types.ts';
import { progressOf } from './progress.ts';
import './ladder.css';

export function Ladder({ rungs, fleet }: { rungs: RungView[]; fleet: UpgradeStatusView[] }): ReactNode {
  const countAt = (rung: RungView, wanted: string): number =>
    fleet.filter((row) => progressOf(row, rung) === wanted).length;
  const onLadder = fleet.filter(({ status }) => status !== 'off_ladder').length;
  const columns: Column<RungView>[] = [
    { name: 'Rung', cell: ({ from, to }) => <code>{`${from} → ${to}`}</code> },
    {
      name: 'What it does',
      kind: 'main wraps',
      cell: ({ description, file, required, draft }) => (
        <>
          {description ?? file} {required && <span className="count">required</span>}{' '}
          {draft && <span className="count">draft</span>}
        </>
      ),
    },
    {
      name: 'Stuck',
      kind: 'wide',
      cell: (rung) =>
        countAt(rung, 'stuck') > 0 ? <UpgradeStatus status="blocked" label={String(countAt(rung, 'stuck'))} /> : null,
    },
    {
      name: 'Past it',
      kind: 'number',
      cell: (rung) => (
        <>
          <span className="progress-bar wide">
            <span style={{ width: `${(100 * countAt(rung, 'passed')) / (onLadder || 1)}%` }} />
          </span>
          {countAt(rung, 'passed')} of {onLadder}
        </>
      ),
    },
  ];
  return (
    <Card title="The ladder" count={rungs.length}>
      <Paged items={rungs.toReversed()} pageSize={8}>
        {(shown) => <Table label="Rungs, from the top" columns={columns} rows={shown} keyOf={({ file }) => file} />}
      </Paged>
    </Card>
  );
}
