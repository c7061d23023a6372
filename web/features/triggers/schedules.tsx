import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { withQuery } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import { formatMoment, sentence } from '../../lib/format.ts';
import { to } from '../../lib/links.ts';
import { Card } from '../../ui/card.tsx';
import { Empty } from '../../ui/empty.tsx';
import { Facts } from '../../ui/facts.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import type { ScheduleDetail } from './types.ts';

const COLUMNS: Column<ScheduleDetail['slots'][number]>[] = [
  { name: 'Slot', cell: ({ first, count }) => formatMoment(first) + (count > 1 ? ` and ${count - 1} more` : '') },
  {
    name: 'Outcome',
    cell: ({ outcome, run }) => (run ? <Link href={to.run(run)}>{sentence(outcome)}</Link> : sentence(outcome)),
  },
  { name: 'Why', kind: 'main wraps wide', cell: ({ reason }) => reason },
];

export function Schedules({ workflow }: { workflow: string }): ReactNode {
  const query = useGet<ScheduleDetail[]>(withQuery('/api/schedules', { workflow }), ({ type }) =>
    /^(schedule|pause)\./.test(type),
  );
  return (
    <Loaded query={query}>
      {(schedules) =>
        schedules.length === 0 ? (
          <Empty icon="clock" title="It has no schedule">
            <p>
              Add <code>schedule:</code> to its YAML to have it start by itself.
            </p>
          </Empty>
        ) : (
          schedules.map(({ description, cron, timezone, overlap, catch_up, upcoming, slots }, index) => (
            <Card key={index} title={description.replace(/\.$/, '')} aside={<code className="muted">{cron}</code>}>
              <div className="padded">
                <Facts
                  of={{
                    'Time zone': timezone,
                    Overlap: overlap,
                    'Catch up': catch_up,
                    'Next, in your time': upcoming.map(formatMoment).join('; '),
                  }}
                />
              </div>
              {slots.length > 0 && (
                <Table label="Past slots" columns={COLUMNS} rows={slots} keyOf={({ first }) => first} />
              )}
            </Card>
          ))
        )
      }
    </Loaded>
  );
}
