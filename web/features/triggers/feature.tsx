import { count } from '../../lib/core.ts';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';
import type { ConsoleFeature } from '../slots.ts';
import { NextFire } from './next-fire.tsx';
import { PauseButton } from './pause-button.tsx';
import { SchedulerNotices } from './scheduler-notices.tsx';
import { Schedules } from './schedules.tsx';

export const triggers: ConsoleFeature = {
  home: {
    Actions: ({ status }) => <PauseButton isPaused={status.paused} />,
    Notices: SchedulerNotices,
    replacesWarnings: ['no_scheduler'],
    filters: [
      { after: 'Running', id: 'paused', label: 'Paused', matches: (row) => row.paused && row.schedules.length > 0 },
    ],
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
      row.schedules[0] && !fleet.paused && <PauseButton workflow={row.name} isPaused={row.paused} />,
    tabs: [{ id: 'schedules', label: 'Schedules', Content: Schedules }],
    figures: (row) => [
      {
        label: 'Next fire',
        value: row.schedules[0] ? <NextFire workflow={row} /> : 'None',
        detail: row.schedules[0] && count(row.schedules.length, 'schedule'),
      },
    ],
  },
};
