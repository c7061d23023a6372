import { Link } from 'wouter';
import type { WorkflowStatus } from '../../api/types.ts';
import { count } from '../../lib/core.ts';
import { formatMoment } from '../../lib/format.ts';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';
import type { ConsoleFeature } from '../slots.ts';
import { EventList, eventLink } from './events/event-list.tsx';
import { EventPage } from './events/event-page.tsx';
import { NextFire } from './next-fire.tsx';
import { PauseButton } from './pause-button.tsx';
import { SchedulerNotices } from './scheduler-notices.tsx';
import { Schedules } from './schedules.tsx';

const hasTriggers = (row: WorkflowStatus): boolean => row.schedules.length + row.triggers.length > 0;

export const triggers: ConsoleFeature = {
  routes: [{ path: '/events/:id', render: (id) => <EventPage id={id} /> }],
  run: {
    facts: ({ slot, event }) => ({
      Slot: slot && formatMoment(slot),
      Event: event && <Link href={eventLink(event)}>See what came</Link>,
    }),
  },
  home: {
    Actions: ({ status }) => <PauseButton isPaused={status.paused} />,
    Notices: SchedulerNotices,
    replacesWarnings: ['no_scheduler'],
    filters: [{ after: 'Running', id: 'paused', label: 'Paused', matches: (row) => row.paused && hasTriggers(row) }],
    columns: [
      {
        after: 'Last run',
        name: 'Next fire',
        kind: 'wide',
        cell: (row) => (row.schedules[0] ? <NextFire workflow={row} /> : null),
      },
    ],
  },
  workflow: {
    Badge: ({ row, fleet }) =>
      row.paused && (
        <StatusIndicator as="badge" status="waiting" label={fleet.paused ? 'Paused with the fleet' : 'Paused'} />
      ),
    Actions: ({ row, fleet }) =>
      hasTriggers(row) && !fleet.paused && <PauseButton workflow={row.name} isPaused={row.paused} />,
    tabs: [
      { id: 'schedules', label: 'Schedules', Content: Schedules },
      { id: 'events', label: 'Events', Content: EventList },
    ],
    figures: (row) => [
      {
        label: 'Next fire',
        value: row.schedules[0] ? <NextFire workflow={row} /> : 'None',
        detail: row.schedules[0] && count(row.schedules.length, 'schedule'),
      },
    ],
  },
};
