import { createPublicKey, type KeyObject } from 'node:crypto';
import { sha256 } from '../../../core/hash.ts';
import { Invalid } from './invalid.ts';

export interface KeyView {
  keyid: string;
  algorithm: 'ed25519';
  /** In PEM form, as OpenSSL writes it. */
  public_key: string;
}

/** The SHA-256 of a public key's DER form. */
export function keyIdOf(publicKey: KeyObject): string {
  return sha256(publicKey.export({ type: 'spki', format: 'der' }));
}

export function keyView(publicKey: KeyObject): KeyView {
  const pem = publicKey.export({ type: 'spki', format: 'pem' }).toString();
  return { keyid: keyIdOf(publicKey), algorithm: 'ed25519', public_key: pem };
}

/** Finds the key in what `key` or `key --json` printed, even if it has been indented or put on one line since. */
export function parsePublicKey(text: string): KeyObject {
  const body = /-----BEGIN PUBLIC KEY-----([^-]+)-----END PUBLIC KEY-----/.exec(text)?.[1];
  const key = body && fromDer(Buffer.from(body.replace(/\\[rn]/g, ''), 'base64'));
  if (key && key.asymmetricKeyType === 'ed25519') return key;
  const problem = text.includes('PRIVATE KEY')
    ? 'a private key, which must stay in its project'
    : 'not an Ed25519 public key';
  throw new Invalid('bad_key', `The key is ${problem}. Give what "countersign key" prints.`);
}

function fromDer(key: Buffer): KeyObject | undefined {
  try {
    return createPublicKey({ key, format: 'der', type: 'spki' });
  } catch {
    return undefined;
  }
}
