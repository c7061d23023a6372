import * as z from 'zod/mini';
import { lookUp } from '../../../../app/lists/lists.ts';
import { optional, required } from '../../../../core/yaml/fields.ts';
import { eventDetail, listEvents, OUTCOMES, replayEvent } from '../../../../features/triggers/index.ts';
import { type Call, route } from '../../../http/api/route.ts';
import { maybe, named, PAGING, string, time, withLimit, workflowFilter } from '../../../http/api/schemas.ts';

const fields = {
  id: string,
  workflow: string,
  trigger: string,
  source: string,
  summary: string,
  at: time,
  outcome: z.enum(OUTCOMES),
  reason: required(maybe, 'Why it started no run.'),
  run: maybe,
  replay_of: maybe,
};
const event = named('TriggerEvent', z.object(fields));

async function eventOf({ app, param }: Call): Promise<string> {
  return (await lookUp(app, param('event'), 'event')).id;
}

export const TRIGGER_EVENT_ROUTES = [
  route({
    id: 'listTriggerEvents',
    method: 'GET',
    path: '/api/trigger-events',
    summary: 'The events that triggers received, newest first, each with its outcome',
    query: z.strictObject({
      workflow: workflowFilter,
      outcome: optional(z.enum(OUTCOMES), 'Only those with this outcome.'),
      limit: PAGING.limit,
    }),
    returns: z.array(event),
    handle: ({ app, query }) => listEvents(app, withLimit(query)),
  }),
  route({
    id: 'getTriggerEvent',
    method: 'GET',
    path: '/api/trigger-events/:event',
    summary: 'An event with its payload',
    returns: named('TriggerEventDetail', z.object({ ...fields, payload: z.unknown() })),
    handle: async (call) => eventDetail(call.app, await eventOf(call)),
  }),
  route({
    id: 'replayTriggerEvent',
    method: 'POST',
    path: '/api/trigger-events/:event/replay',
    summary: 'Run an event again. The reply is a new event, with its own outcome',
    returns: event,
    handle: async (call) => replayEvent(call.app, await eventOf(call), call.by).finally(call.site.nudge),
  }),
];
