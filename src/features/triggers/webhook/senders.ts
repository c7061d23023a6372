import { sha256 } from '../../../core/hash.ts';
import { isObject, type Json, type JsonObject } from '../../../core/json/json.ts';
import type { WebhookTrigger } from '../model/on/event-trigger.ts';
import {
  type Delivery,
  type Verify,
  verifyBearer,
  verifyGitHub,
  verifyGitLab,
  verifySlack,
  verifyStandard,
} from './signatures.ts';

/** What a verified delivery says of itself. */
interface Identity {
  /** The same for each redelivery. Without one, every delivery is a new event. */
  id: string | undefined;
  type: Json | undefined;
  /** Set if the sender is only testing the address. It has the fields that the reply must have. */
  handshake?: JsonObject | undefined;
}

interface Sender {
  verify: Verify;
  identify(delivery: Delivery, fields: JsonObject): Identity;
  /** Set if the sender's forms have JSON in a field called `payload`. */
  wrapsJsonInForms?: true;
}

export const SENDERS: Record<WebhookTrigger['sender'], Sender> = {
  github: {
    verify: verifyGitHub,
    wrapsJsonInForms: true,
    identify: ({ headers, body }) => ({
      id: headers['x-github-delivery'] || sha256(body),
      type: headers['x-github-event'],
      handshake: headers['x-github-event'] === 'ping' ? {} : undefined,
    }),
  },
  gitlab: {
    verify: verifyGitLab,
    identify({ headers, body }, { object_kind }) {
      // Events that one webhook sets off share their UUID, so older versions need the body to tell them apart.
      const uuid = headers['x-gitlab-event-uuid'];
      const id =
        headers['webhook-id'] || headers['idempotency-key'] || (uuid && `${uuid}.${sha256(body).slice(0, 16)}`);
      return { id, type: object_kind ?? headers['x-gitlab-event'] };
    },
  },
  slack: {
    verify: verifySlack,
    wrapsJsonInForms: true,
    identify: ({ headers, body }, { event_id, event, type, command, challenge = '' }) => ({
      id:
        typeof event_id === 'string'
          ? event_id
          : `${headers['x-slack-request-timestamp']}.${sha256(body).slice(0, 16)}`,
      type: isObject(event) ? event.type : (type ?? command),
      handshake: type === 'url_verification' ? { challenge } : undefined,
    }),
  },
  standard: { verify: verifyStandard, identify: ({ headers }, { type }) => ({ id: headers['webhook-id'], type }) },
  bearer: { verify: verifyBearer, identify: ({ headers }, { type }) => ({ id: headers['idempotency-key'], type }) },
};

/** Slack checks the certificate of a slash command's address with a request that it may not sign. */
export function isSlackCertificateCheck({ body }: Delivery): boolean {
  return body.length < 200 && new URLSearchParams(body.toString()).get('ssl_check') === '1';
}
