import * as z from 'zod/mini';
import { LIMITS } from '../../../../core/limits.ts';
import { optional, required } from '../../../../core/yaml/fields.ts';
import { backfill, schedules, setPaused } from '../../../../features/triggers/index.ts';
import { type Route, route } from '../../../http/api/route.ts';
import { maybe, maybeTime, named, string, time, workflowFilter } from '../../../http/api/schemas.ts';

const DEFAULT_SLOTS = 10;

const schedule = named(
  'Schedule',
  z.object({
    workflow: string,
    cron: string,
    timezone: string,
    description: required(string, 'The cron line, in words.'),
    paused: z.boolean(),
    upcoming: z.array(time),
    missed: z.int(),
    slots: required(
      z.array(z.object({ first: time, last: time, count: z.int(), outcome: string, run: maybe, reason: maybe })),
      'What became of its latest slots, newest first.',
    ),
  }),
);

const pause = named(
  'Pause',
  z.object({
    workflow: maybe,
    paused: z.boolean(),
    since: maybeTime,
    changed: required(z.boolean(), 'False if it was so already.'),
    paused_events: required(z.number(), 'How many events came during the pause that has just ended.'),
  }),
);

function pauseRoute(verb: 'pause' | 'unpause', of: 'Fleet' | 'Workflow'): Route {
  return route({
    id: verb + of,
    method: 'POST',
    path: of === 'Fleet' ? `/api/${verb}` : `/api/workflows/:name/${verb}`,
    summary: `${verb === 'pause' ? 'Stop' : 'Restart'} the triggers of ${of === 'Fleet' ? 'every workflow' : 'a workflow'}`,
    returns: pause,
    handle: ({ app, by, param }) => setPaused(app, of === 'Fleet' ? undefined : param('name'), verb === 'pause', by),
  });
}

export const SCHEDULE_ROUTES = [
  route({
    id: 'listSchedules',
    method: 'GET',
    path: '/api/schedules',
    summary: 'Each schedule, with its coming slots and what became of its latest',
    query: z.strictObject({
      workflow: workflowFilter,
      slots: optional(
        z.int().check(z.gte(0), z.lte(LIMITS.pageItems)),
        `How many past slots to give of each. The default is ${DEFAULT_SLOTS}.`,
      ),
    }),
    returns: z.array(schedule),
    handle: ({ app, query: { workflow, slots = DEFAULT_SLOTS } }) => schedules(app, { workflow, limit: slots }),
  }),
  route({
    id: 'backfill',
    method: 'POST',
    path: '/api/workflows/:name/backfill',
    summary: 'Queue a run for each past slot in a range',
    body: z.strictObject({
      from: required(string, "The first date or time, in the schedule's zone unless it has an offset."),
      to: optional(string, 'The last date or time. The default is now.'),
      dry_run: optional(z.boolean(), 'List the slots, and run none.'),
    }),
    returns: z.array(named('BackfilledSlot', z.object({ slot: time, schedule: string, run: maybe }))),
    handle: ({ app, by, site, param, body: { from, to, dry_run: dryRun } }) =>
      backfill(app, { workflow: param('name'), from, to, dryRun }, by).finally(site.nudge),
  }),
  pauseRoute('pause', 'Workflow'),
  pauseRoute('unpause', 'Workflow'),
  pauseRoute('pause', 'Fleet'),
  pauseRoute('unpause', 'Fleet'),
];
