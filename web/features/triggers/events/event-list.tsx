import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { path, withQuery } from '../../../api/client.ts';
import { useGet } from '../../../api/queries.ts';
import { reveal } from '../../../lib/core.ts';
import { formatNumber } from '../../../lib/format.ts';
import { links } from '../../../lib/links.ts';
import { useParams } from '../../../lib/use-params.ts';
import { ShowMoreButton } from '../../../ui/controls/show-more-button.tsx';
import { Tabs } from '../../../ui/controls/tabs.tsx';
import { Empty } from '../../../ui/feedback/empty.tsx';
import { Loaded } from '../../../ui/feedback/loaded.tsx';
import { type Column, Table } from '../../../ui/lists/table.tsx';
import { NamedText } from '../../../ui/text/linked-text.tsx';
import { Time } from '../../../ui/text/time.tsx';
import type { EventView } from '../types.ts';
import { EventOutcome, OUTCOMES } from './event-outcome.tsx';

const SHOWN = 200;
/** The most that the API lists at once. */
const MOST = 1000;
const TABS = [{ id: '', label: 'All' }, ...Object.entries(OUTCOMES).map(([id, { label }]) => ({ id, label }))];

export const eventLink = (id: string): string => path`/events/${id}`;

const COLUMNS: Column<EventView>[] = [
  {
    name: 'Event',
    kind: 'main',
    cell: ({ id, summary, source, reason }) => (
      <div className="lines">
        <Link href={eventLink(id)} className="name truncate">
          {reveal(summary)}
        </Link>
        <small className="truncate">
          <NamedText text={reason ?? source} />
        </small>
      </div>
    ),
  },
  { name: 'Outcome', cell: ({ outcome }) => <EventOutcome outcome={outcome} /> },
  { name: 'Run', kind: 'wide', cell: ({ run }) => run && <Link href={links.run(run)}>See the run</Link> },
  { name: 'Came', cell: ({ at }) => <Time at={at} /> },
];

export function EventList({ workflow }: { workflow: string }): ReactNode {
  const outcome = useParams().get('outcome');
  const [limit, setLimit] = useState(SHOWN);
  const url = withQuery('/api/trigger-events', { workflow, outcome, limit });
  const query = useGet<EventView[]>(url, ({ type }) => type === 'trigger.received');
  return (
    <>
      <Tabs label="Outcome" param="outcome" tabs={TABS} current={outcome} />
      <Loaded query={query}>
        {(events) =>
          events.length > 0 ? (
            <>
              <Table label="Events" columns={COLUMNS} rows={events} keyOf={({ id }) => id} />
              <ShowMoreButton onClick={events.length === SHOWN ? () => setLimit(MOST) : undefined} />
              {events.length === MOST && <p className="muted">These are the latest {formatNumber(MOST)}.</p>}
            </>
          ) : (
            <Empty icon="play" title={outcome ? 'No event has that outcome' : 'No event has come'}>
              <p>
                A trigger under <code>on:</code> starts a run on a webhook, a file, a poll or the end of another run.
              </p>
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
