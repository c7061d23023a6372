import { createHash } from 'node:crypto';
import { closeSync, fsyncSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Fingerprint } from '../../core/journal/evidence.ts';
import type { Masker, MaskingStream } from '../../core/mask.ts';
import { writeAll } from '../files.ts';

const READ_ONLY = 0o444;

/** A new file of evidence, masked and hashed as it is written. It comes into being with its first byte. */
export class EvidenceFile {
  readonly #path: string;
  readonly #mask: MaskingStream | undefined;
  readonly #hash = createHash('sha256');
  #fd: number | undefined;
  #bytes = 0;
  #written: Fingerprint | undefined;

  constructor(path: string, masker?: Masker) {
    this.#path = path;
    this.#mask = masker?.stream();
  }

  write(data: Buffer | string): this {
    const chunk = typeof data === 'string' ? Buffer.from(data) : data;
    this.#put(this.#mask?.write(chunk) ?? chunk);
    return this;
  }

  /** Syncs the file. Undefined if nothing was written. */
  close(): Fingerprint | undefined {
    try {
      if (this.#mask) this.#put(this.#mask.end());
      if (this.#fd === undefined) return this.#written;
      fsyncSync(this.#fd);
      this.#written = { bytes: this.#bytes, hash: this.#hash.digest('hex') };
      return this.#written;
    } finally {
      this.abandon();
    }
  }

  abandon(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }

  #put(chunk: Buffer): void {
    if (chunk.length === 0) return;
    if (this.#fd === undefined) {
      mkdirSync(dirname(this.#path), { recursive: true });
      // Exclusive, so that a link planted under this name is refused rather than followed.
      this.#fd = openSync(this.#path, 'wx', READ_ONLY);
    }
    writeAll(this.#fd, chunk);
    this.#hash.update(chunk);
    this.#bytes += chunk.length;
  }
}
