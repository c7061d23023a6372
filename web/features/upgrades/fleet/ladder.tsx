import type { ReactNode } from 'react';
import { Capped } from '../../../ui/capped.tsx';
import { Card } from '../../../ui/card.tsx';
import { type Column, Table } from '../../../ui/table.tsx';
import { UpgradeStatus } from '../status.tsx';
import type { RungView, StandingView } from '../types.ts';
import { progressOf } from './progress.ts';
import './ladder.css';

export function Ladder({ rungs, fleet }: { rungs: RungView[]; fleet: StandingView[] }): ReactNode {
  const tally = (rung: RungView, wanted: string): number =>
    fleet.filter((row) => progressOf(row, rung) === wanted).length;
  const climbers = fleet.filter(({ status }) => status !== 'off_ladder').length;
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
        tally(rung, 'stuck') > 0 ? <UpgradeStatus status="blocked" label={String(tally(rung, 'stuck'))} /> : null,
    },
    {
      name: 'Past it',
      kind: 'number',
      cell: (rung) => (
        <>
          <span className="share wide">
            <span style={{ width: `${(100 * tally(rung, 'passed')) / (climbers || 1)}%` }} />
          </span>
          {tally(rung, 'passed')} of {climbers}
        </>
      ),
    },
  ];
  return (
    <Card title="The ladder" count={rungs.length}>
      <Capped items={rungs.toReversed()} step={8}>
        {(shown) => <Table label="Rungs, from the top" columns={columns} rows={shown} keyOf={({ file }) => file} />}
      </Capped>
    </Card>
  );
}
