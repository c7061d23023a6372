import { randomBytes } from 'node:crypto';

/** Without i, l, o and u, which are easily misread. */
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';
const LENGTH = 12;

/** A new id such as `run-3k9f…`. It has no timestamp, so that a short prefix is already unique. */
export function newId(kind: string): string {
  return `${kind}-${[...randomBytes(LENGTH)].map((byte) => ALPHABET[byte % ALPHABET.length]).join('')}`;
}
