import { type ReactNode, useMemo } from 'react';
import { Link } from 'wouter';
import type { RunView, StepView } from '../../../api/types.ts';
import { formatDuration, reveal } from '../../../lib/core.ts';
import { describeCost, firstLine, formatNumber } from '../../../lib/format.ts';
import { links } from '../../../lib/links.ts';
import { Facts } from '../../../ui/layout/facts.tsx';
import { Paged } from '../../../ui/lists/paged.tsx';
import { type Column, Table } from '../../../ui/lists/table.tsx';
import { StatusIndicator } from '../../../ui/status/status-indicator.tsx';
import { NamedText } from '../../../ui/text/linked-text.tsx';
import { describeLoop, type LoopRow, loopRows, mostUrgentFirst } from './loop-rows.ts';

/** A loop's totals, and each item with its status, duration, cost and metrics. */
export function LoopItems({ run, loop }: { run: RunView; loop: StepView }): ReactNode {
  const rows = useMemo(() => mostUrgentFirst(loopRows(run, loop)), [run, loop]);
  const metrics = [...new Set(rows.flatMap((row) => [...row.metrics.keys()]))];
  const totals = metrics.map((key) => {
    const values = rows.flatMap((row) => row.metrics.get(key) ?? []);
    const sum = values.reduce((total, value) => total + value, 0);
    return [key, `${formatNumber(sum)} in all, mean ${formatNumber(sum / values.length)}`];
  });
  const cost = costOf(rows.flatMap(({ steps }) => steps));
  const columns: Column<LoopRow>[] = [
    { name: 'Item', kind: 'main', cell: (row) => <ItemName run={run} loop={loop} row={row} /> },
    { name: 'Status', cell: ({ status }) => <StatusIndicator status={status} /> },
    { name: 'Duration', kind: 'wide number', cell: ({ durationMs: ms }) => (ms === null ? null : formatDuration(ms)) },
    ...(cost ? [{ name: 'Cost', kind: 'wide number', cell: ({ steps }: LoopRow) => costOf(steps) }] : []),
  ];
  return (
    <>
      <div className="loop-totals">
        <Facts as="strip" of={{ Totals: describeLoop(loop, rows), Cost: cost, ...Object.fromEntries(totals) }} />
      </div>
      {rows.length > 0 && (
        <Paged items={rows} pageSize={10}>
          {(shown) => <Table label="Items" columns={columns} rows={shown} keyOf={({ index }) => String(index)} />}
        </Paged>
      )}
    </>
  );
}

function ItemName({ run, loop, row }: { run: RunView; loop: StepView; row: LoopRow }): ReactNode {
  const { index, item, steps, error, metrics } = row;
  const name = reveal(item ?? `Round ${index + 1}`);
  const open = run.decisions.find(
    ({ status, run: asker, path }) =>
      status === 'open' && steps.some((step) => (asker === run.id ? step.path === path : step.child === asker)),
  );
  return (
    <div className="lines">
      {steps.length > 0 ? (
        <Link href={links.run(run.id, { step: `${loop.path}[${index}]` })} replace className="name truncate">
          {name}
        </Link>
      ) : (
        <span className="truncate">{name}</span>
      )}
      {metrics.size > 0 && (
        <small className="run-match">
          {[...metrics].map(([key, value]) => `${key} ${formatNumber(value)}`).join(' · ')}
        </small>
      )}
      {error && (
        <small className="truncate">
          <NamedText text={firstLine(error)} />
        </small>
      )}
      {open && (
        <Link href={links.decision(open.id)} className="item-action">
          Review and answer
        </Link>
      )}
    </div>
  );
}

/** Null if no agent has taken a turn in these steps. */
function costOf(steps: StepView[]): string | null {
  const turns = steps.flatMap(({ kind, history }) => (kind === 'agent' ? history : []));
  if (turns.length === 0) return null;
  const costs = turns.flatMap(({ usage }) => usage?.cost_usd ?? []);
  return describeCost(
    costs.reduce((sum, usd) => sum + usd, 0),
    turns.length - costs.length,
  );
}
