import type { Log } from '../../../../core/log.ts';
import {
  type DeliveryResult,
  eventView,
  logEvent,
  type RefusalCode,
  TRIGGER_LIMITS,
  WebhookReceiver,
} from '../../../../features/triggers/index.ts';
import { HttpError } from '../../../http/responses/errors.ts';
import type { Context, MountHooks, Site } from '../../../http/site.ts';
import { BodyReader } from './body-reader.ts';

const WINDOW_MS = 60_000;
const RETRY_LATER = { 'Retry-After': String(WINDOW_MS / 1000) };

/** Senders retry a delivery that gets an error, or turn the webhook off. So one that is merely unwanted gets 200. */
const STATUS_FOR_REFUSAL = {
  bad_when: 200,
  overlap: 200,
  bad_event: 400,
  bad_input: 422,
  queue_full: 429,
  broken: 503,
  likely_rename: 503,
} as const satisfies Record<RefusalCode, number>;

export const mountWebhooks: MountHooks = (hono, site) => {
  const receiver = new WebhookReceiver(site.app);
  const bodies = new BodyReader();
  const turnAway = limitedRefusals(site.log);

  hono.post('/hooks/:workflow', async (c) => {
    const workflow = c.req.param('workflow');
    const body = await bodies.read(c.env.incoming);
    const result = await receiver.receive(workflow, { headers: c.req.header(), body });
    switch (result.kind) {
      case 'recorded':
        site.noteDelivery();
        return acknowledge(c, site, result);
      case 'certificate_check':
        return c.body(null, 200);
      case 'no_webhook':
        throw new HttpError(404, 'not_found', 'No workflow of that name has a webhook.');
      case 'flood':
        throw new HttpError(429, 'too_many_deliveries', 'Too many deliveries are in progress.', {
          headers: RETRY_LATER,
        });
      case 'unverified':
        throw turnAway(workflow, result.reason, new HttpError(401, 'bad_signature', result.reason));
      case 'unavailable': {
        const error = new HttpError(503, 'unavailable', "The webhook is not set up. The server's log says why.");
        throw turnAway(workflow, result.reason, error);
      }
    }
  });
  hono.all('/hooks/:workflow', (c) => {
    throw new HttpError(405, 'bad_method', `A webhook takes POST, not ${c.req.method}.`, {
      headers: { Allow: 'POST' },
    });
  });
};

function acknowledge(
  c: Context,
  site: Site,
  { record, handshake }: Extract<DeliveryResult, { kind: 'recorded' }>,
): Response {
  logEvent(site.log, record);
  const { id: event, outcome, run, reason } = eventView(record);
  const reply = { ...(run && { run }), event, outcome, ...(reason && { reason }), ...handshake };
  if (record.outcome !== 'refused') return c.json(reply, outcome === 'started' ? 202 : 200);
  return c.json(reply, STATUS_FOR_REFUSAL[record.code], record.code === 'queue_full' ? RETRY_LATER : {});
}

/**
 * Logs the deliveries that could not be verified, up to a limit each minute. Only those count towards the limit, and it
 * applies only to those, so a flood of them never keeps out a delivery that is signed.
 */
function limitedRefusals(log: Log): (workflow: string, reason: string, error: HttpError) => HttpError {
  let window = { since: -Infinity, count: 0 };
  return (workflow, reason, error) => {
    if (performance.now() - window.since >= WINDOW_MS) window = { since: performance.now(), count: 0 };
    if (++window.count > TRIGGER_LIMITS.unsignedDeliveries)
      return new HttpError(429, 'too_many_failures', 'Too many deliveries could not be verified.', {
        headers: RETRY_LATER,
      });
    log('warn', 'webhook.unverified', `${workflow}: a delivery was turned away. ${reason}`, { workflow });
    return error;
  };
}
