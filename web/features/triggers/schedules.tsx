import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { withQuery } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import { formatMoment, humanise } from '../../lib/format.ts';
import { links } from '../../lib/links.ts';
import { Empty } from '../../ui/feedback/empty.tsx';
import { Loaded } from '../../ui/feedback/loaded.tsx';
import { Card } from '../../ui/layout/card.tsx';
import { Facts } from '../../ui/layout/facts.tsx';
import { type Column, Table } from '../../ui/lists/table.tsx';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';
import { LinkedText } from '../../ui/text/linked-text.tsx';
import type { ScheduleDetail } from './types.ts';

const COLUMNS: Column<ScheduleDetail['slots'][number]>[] = [
  { name: 'Slot', cell: ({ first, count }) => formatMoment(first) + (count > 1 ? ` and ${count - 1} more` : '') },
  {
    name: 'Outcome',
    cell: ({ outcome, run }) => (run ? <Link href={links.run(run)}>{humanise(outcome)}</Link> : humanise(outcome)),
  },
  { name: 'Why', kind: 'main wraps wide', cell: ({ reason }) => reason && <LinkedText text={reason} /> },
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
          schedules.map(({ description, cron, timezone, overlap, catch_up, paused, upcoming, slots }, index) => (
            <Card key={index} title={description.replace(/\.$/, '')} aside={<code className="muted">{cron}</code>}>
              <div className="padded">
                <Facts
                  of={{
                    'Time zone': timezone,
                    Overlap: overlap,
                    'Catch up': catch_up,
                    'Next, in your time': paused ? (
                      <StatusIndicator status="waiting" label="Paused: no slot will fire" />
                    ) : (
                      upcoming.map(formatMoment).join('; ')
                    ),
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
