import { randomBytes } from 'node:crypto';

/** Without i, l, o and u, which are easily misread. */
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';
const LENGTH = 12;

/** Random from the first character after its kind, so that a short prefix is unique. */
export function newId(kind: string): string {
  return `${kind}-${[...randomBytes(LENGTH)].map((byte) => ALPHABET[byte % ALPHABET.length]).join('')}`;
}
