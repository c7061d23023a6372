import * as z from 'zod/mini';
import { readRunFeed } from '../../../app/live/feed.ts';
import { optional } from '../../../core/yaml/fields.ts';
import { route } from '../api/route.ts';
import { actor, maybe, named, string, time } from '../api/schemas.ts';
import { sendEvents } from '../responses/send-events.ts';
import { runOf } from './runs.ts';

named(
  'LiveEvent',
  z.object({
    type: string,
    at: time,
    actor,
    stream: string,
    seq: z.int(),
    workflow: maybe,
    run: maybe,
    path: maybe,
    decision: maybe,
    finding: maybe,
    status: maybe,
  }),
);

const STREAM = {
  method: 'GET',
  query: z.strictObject({ after: optional(string, 'The id of the last event seen.') }),
  headers: { 'Last-Event-ID': 'The same as `after`. A browser sends it by itself when it reconnects.' },
  returns: 'text/event-stream',
} as const;

export const EVENT_ROUTES = [
  route({
    ...STREAM,
    id: 'followEvents',
    path: '/api/events',
    summary: 'Everything that happens from now on, whichever process does it',
    description:
      'Each message is a LiveEvent. The event `ready` says that the stream is up to date. ' +
      '`reset` says that it could not resume, so that what the reader shows should be read again.',
    handle: (call) => sendEvents(call, (cursor) => call.site.feed.read(cursor)),
  }),
  route({
    ...STREAM,
    id: 'followRun',
    path: '/api/runs/:run/events',
    summary: "A run's events, from its first until it ends",
    description: 'Each message is a LiveEvent, and the event `end` closes the stream.',
    async handle(call) {
      const run = await runOf(call);
      return sendEvents(call, (cursor) => readRunFeed(call.app.store, run, cursor));
    },
  }),
];
