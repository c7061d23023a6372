import type { WorkflowStatus } from '../../../app/status/status.ts';
import { count } from '../../../core/text/words.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import type { StatusOutput } from '../../feature.ts';

export const SCHEDULE_STATUS: StatusOutput = {
  columns(workflows, style, now) {
    const cell = ({ next_fire, paused, schedules }: WorkflowStatus): string => {
      if (next_fire) return relativeTime(next_fire, now);
      return paused && schedules.length > 0 ? style.yellow('paused') : '';
    };
    return workflows.some(({ schedules }) => schedules.length > 0) ? [{ heading: 'NEXT', cell }] : [];
  },
  notes({ missed, paused, refused_event, schedules, triggers }, style, now) {
    const [overdue] = paused ? [] : schedules.flatMap(({ overdue_since }) => overdue_since ?? []).sort();
    return [
      missed > 0 && style.yellow(count(missed, 'missed slot')),
      triggers.some(({ failures }) => failures > 0) && style.yellow('poll failing'),
      refused_event && style.yellow(`refused ${refused_event}`),
      paused && schedules.length === 0 && triggers.length > 0 && style.yellow('paused'),
      overdue && style.yellow(`was due ${relativeTime(overdue, now)}`),
    ];
  },
  fleetWarning: ({ paused }) => paused && ['The fleet is paused:', 'unpause', '--all'],
  remedies: { likely_rename: ['See the runs', 'runs'], no_scheduler: ['Start one', 'serve'] },
};
