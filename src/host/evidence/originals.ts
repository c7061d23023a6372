import { type Cipher, createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { LIMITS } from '../../core/limits.ts';
import type { Cut } from '../../core/masking/stream.ts';
import { EvidenceFile } from './evidence-file.ts';

/** The folder, inside a run's, that has the real values of the events which are masked in the journal. */
export const ORIGINALS_FOLDER = 'originals';
/** The file beside `stdout.log` that has the text which masking cut out of it. */
export const STDOUT_CUTS = 'stdout.enc';

/**
 * A stream cipher is used so that a killed runner's partial file can be read. The hash in the journal detects
 * tampering.
 */
const CIPHER = 'aes-256-ctr';
/** No key is used for a second file, so the counter can always start at zero. */
const COUNTER = Buffer.alloc(16);
const CUT_HEADER_BYTES = 8;

export function newKey(): string {
  return randomBytes(32).toString('hex');
}

export function encrypt(bytes: Buffer, key: string): Buffer {
  return cipherFor(key).update(bytes);
}

export function decrypt(bytes: Buffer, key: string): Buffer {
  return createDecipheriv(CIPHER, Buffer.from(key, 'hex'), COUNTER).update(bytes);
}

/** Encrypts and writes the text that masking cuts out of a log. It stops at the size that an expression can read. */
export class CutsFile {
  readonly file: EvidenceFile;
  readonly #key: string;
  #cipher: Cipher | undefined;
  #bytes = 0;

  constructor(path: string, key: string) {
    this.file = new EvidenceFile(path, undefined, { isRecord: true });
    this.#key = key;
  }

  write(cuts: Cut[]): void {
    const parts: Buffer[] = [];
    for (const { at, bytes } of cuts) {
      if (Math.max(at, this.#bytes) > LIMITS.readBytes) break;
      const header = Buffer.alloc(CUT_HEADER_BYTES);
      header.writeUInt32BE(bytes.length, header.writeUInt32BE(at));
      parts.push(header, bytes);
      this.#bytes += bytes.length;
    }
    this.#cipher ??= cipherFor(this.#key);
    this.file.write(this.#cipher.update(Buffer.concat(parts)));
  }
}

/** The cuts in a decrypted file that belong to the first `logBytes` of its log. A killed runner may have left more. */
export function* cutsIn(file: Buffer, logBytes: number): Generator<Cut> {
  for (let from = 0; from + CUT_HEADER_BYTES <= file.length; ) {
    const at = file.readUInt32BE(from);
    const end = from + CUT_HEADER_BYTES + file.readUInt32BE(from + 4);
    if (at >= logBytes) return;
    yield { at, bytes: file.subarray(from + CUT_HEADER_BYTES, end) };
    from = end;
  }
}

function cipherFor(key: string): Cipher {
  return createCipheriv(CIPHER, Buffer.from(key, 'hex'), COUNTER);
}
