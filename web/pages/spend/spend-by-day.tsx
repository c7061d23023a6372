import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { withQuery } from '../../api/client.ts';
import type { SpendView } from '../../api/types.ts';
import { count } from '../../lib/core.ts';
import { formatCost } from '../../lib/format.ts';
import { links } from '../../lib/links.ts';
import { Card } from '../../ui/layout/card.tsx';
import { Paged } from '../../ui/lists/paged.tsx';
import { type Column, Table } from '../../ui/lists/table.tsx';
import { costOf, SPENT_COLUMNS } from './columns.ts';

type Day = SpendView['days'][number];

const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });
const nameOf = ({ day }: Day): string => DAY.format(new Date(day));

/** Bars for the eye, above a table with the same figures. If no turn had a price, the bars show tokens. */
export function SpendByDay({ days, workflow }: { days: Day[]; workflow: string }): ReactNode {
  const isPriced = days.some(({ cost_usd }) => cost_usd > 0);
  const amountOf = (day: Day): number => (isPriced ? day.cost_usd : day.input_tokens + day.output_tokens);
  const most = Math.max(...days.map(amountOf));
  const height = (amount: number): { height: string } => ({ height: `${(100 * amount) / (most || 1)}%` });
  const name: Column<Day> = {
    name: 'Day',
    kind: 'main',
    cell: (row) => (
      <Link
        href={withQuery(workflow ? links.workflow(workflow) : '/runs', { from: row.day, to: row.day })}
        className="name"
      >
        {nameOf(row)}
      </Link>
    ),
  };
  return (
    <Card title="By day" aside={<Legend />}>
      <div className="spend-chart" aria-hidden="true">
        <small>{isPriced ? formatCost(most) : count(most, 'token')}</small>
        <div className="spend-bars">
          {days.map((day) => (
            <div key={day.day} title={`${nameOf(day)}: ${costOf(day)}`}>
              {day.unpriced_turns > 0 && <i />}
              <span className="side" style={height(day.side_cost_usd)} />
              <span style={height(amountOf(day) - day.side_cost_usd)} />
            </div>
          ))}
        </div>
        <small className="spread">
          {[0, days.length >> 1, days.length - 1].map((place, index) => (
            <span key={index}>{nameOf(days[place] as Day)}</span>
          ))}
        </small>
      </div>
      <Paged items={days.filter(({ turns }) => turns > 0).reverse()} pageSize={7}>
        {(shown) => (
          <Table<Day> label="Spend by day" columns={[name, ...SPENT_COLUMNS]} rows={shown} keyOf={({ day }) => day} />
        )}
      </Paged>
    </Card>
  );
}

function Legend(): ReactNode {
  return (
    <small className="spend-legend" aria-hidden="true">
      <span /> Runs <span className="side" /> Side runs <i /> Has turns with no price
    </small>
  );
}
