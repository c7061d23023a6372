import { createHmac } from 'node:crypto';
import { CountersignError } from '../../../core/errors.ts';
import type { Request } from '../../../host/http/http-request.ts';
import type { Message } from './message.ts';

/** Follows the Standard Webhooks specification. During a rotation, `keys` may be several keys separated by spaces. */
export function webhookRequest({ type, timestamp, ...data }: Message, keys: string | undefined, now: number): Request {
  const body = JSON.stringify({ type, timestamp, data });
  const sentAt = String(Math.floor(now / 1000));
  const sign = (key: string): string =>
    `v1,${createHmac('sha256', decodeKey(key)).update(`${data.id}.${sentAt}.${body}`).digest('base64')}`;
  const headers = {
    'content-type': 'application/json',
    'webhook-id': data.id,
    'webhook-timestamp': sentAt,
    ...(keys && { 'webhook-signature': keys.split(/\s+/).map(sign).join(' ') }),
  };
  return { method: 'POST', headers, body };
}

function decodeKey(key: string): Buffer {
  const encoded = /^(?:whsec_)?([A-Za-z\d+/]{32,}={0,2})$/.exec(key)?.[1];
  if (encoded) return Buffer.from(encoded, 'base64');
  const way = 'Make one with: echo "whsec_$(openssl rand -base64 32)"';
  throw new CountersignError('host', `Its signing_key is not whsec_ and at least 24 bytes in base64. ${way}`);
}
