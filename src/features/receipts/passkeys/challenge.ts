import { createHash, createHmac, randomBytes } from 'node:crypto';
import { refusal } from '../../../core/errors.ts';
import { linkKey } from '../../../host/store/records/access.ts';
import { isSameSignature } from '../../../runtime/decisions/link.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { RECEIPT_LIMITS } from '../model/limits.ts';

export const CHALLENGE_MS = RECEIPT_LIMITS.passkeyChallengeMinutes * 60_000;

/** A challenge is the hash of a message, so a passkey's signature over it is a signature over that message. */
export function challengeFor(message: string): string {
  return createHash('sha256').update(message).digest('base64url');
}

/** A random value for a message, which expires. It is authenticated and not stored, so any server can check it. */
export async function newNonce(runtime: Runtime): Promise<string> {
  const text = `${runtime.clock.now() + CHALLENGE_MS}.${randomBytes(16).toString('hex')}`;
  return `${text}.${await authenticate(runtime, text)}`;
}

export async function checkNonce(runtime: Runtime, nonce: string): Promise<void> {
  const [expiresAt, random, given = ''] = nonce.split('.');
  const isOurs = isSameSignature(given, await authenticate(runtime, `${expiresAt}.${random}`));
  if (!isOurs || runtime.clock.now() >= Number(expiresAt))
    throw refusal('challenge_expired', 'The challenge has expired, or is not one of this project.', 'Try again.');
}

async function authenticate({ store }: Runtime, text: string): Promise<string> {
  return createHmac('sha256', await linkKey(store.db))
    .update(`passkey nonce ${text}`)
    .digest('hex')
    .slice(0, 32);
}
