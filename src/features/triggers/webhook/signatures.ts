import { createHmac, hash, timingSafeEqual } from 'node:crypto';

/** How far a signed time may be from ours. Slack and the Standard Webhooks libraries both allow five minutes. */
const TOLERANCE_MS = 5 * 60_000;
const BASE64 = /^[A-Za-z0-9+/]{4,}={0,2}$/;

/** A request as it arrived. The names of its headers are in lower case. */
export interface Delivery {
  headers: Record<string, string | undefined>;
  body: Buffer;
}

/** Returns what is wrong with a delivery's credential, or undefined if it is genuine. */
export type Verify = (delivery: Delivery, secret: string, now: number) => string | undefined;

export const verifyGitHub: Verify = ({ headers, body }, secret) =>
  compare(headers, 'x-hub-signature-256', `sha256=${hmac(secret, '', body).toString('hex')}`);

export const verifySlack: Verify = ({ headers, body }, secret, now) => {
  const signature = hmac(secret, `v0:${headers['x-slack-request-timestamp']}:`, body).toString('hex');
  return (
    compare(headers, 'x-slack-signature', `v0=${signature}`) ?? whyStale(headers, 'x-slack-request-timestamp', now)
  );
};

/** The header lists several signatures while the sender changes its key, and one that matches is enough. */
export const verifyStandard: Verify = ({ headers, body }, secret, now) => {
  const { 'webhook-id': id, 'webhook-timestamp': time, 'webhook-signature': given } = headers;
  if (!id || !given) return 'It lacks the header webhook-id or webhook-signature.';
  const encoded = secret.replace(/^whsec_/, '');
  const key = BASE64.test(encoded) ? Buffer.from(encoded, 'base64') : secret;
  const expected = `v1,${hmac(key, `${id}.${time}.`, body).toString('base64')}`;
  if (!given.split(' ').some((signature) => isSame(signature, expected))) return mismatch('webhook-signature');
  return whyStale(headers, 'webhook-timestamp', now);
};

/** GitLab sends a secret token as it is, and with a signing token follows Standard Webhooks. */
export const verifyGitLab: Verify = (delivery, secret, now) => {
  const fault = compare(delivery.headers, 'x-gitlab-token', secret);
  return fault && delivery.headers['webhook-signature'] ? verifyStandard(delivery, secret, now) : fault;
};

export const verifyBearer: Verify = ({ headers }, secret) =>
  compare(
    { authorization: headers.authorization?.replace(/^bearer +/i, 'Bearer ') },
    'authorization',
    `Bearer ${secret}`,
  );

function hmac(key: string | Buffer, prefix: string, body: Buffer): Buffer {
  return createHmac('sha256', key).update(prefix).update(body).digest();
}

function compare(headers: Delivery['headers'], name: string, expected: string): string | undefined {
  const given = headers[name];
  if (!given) return `It lacks the header ${name}.`;
  return isSame(given, expected) ? undefined : mismatch(name);
}

function mismatch(name: string): string {
  return `Its header ${name} does not match the secret.`;
}

/** Both sides are hashed first, so that the time taken reveals neither the content nor the length of the secret. */
function isSame(given: string, expected: string): boolean {
  return timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', expected, 'buffer'));
}

function whyStale(headers: Delivery['headers'], name: string, now: number): string | undefined {
  const isFresh = Math.abs(Number(headers[name]) * 1000 - now) <= TOLERANCE_MS;
  return isFresh ? undefined : `Its header ${name} is more than five minutes from this server's clock.`;
}
