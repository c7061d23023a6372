import { createHash } from 'node:crypto';
import { closeSync, fsyncSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf } from '../../core/errors.ts';
import type { Filter } from '../../core/masking/stream.ts';
import type { RecordFile } from '../../core/runs/evidence.ts';
import { writeAll } from '../files/files.ts';

const READ_ONLY = 0o444;

/**
 * A new evidence file, which is masked and hashed as it is written. It is not created until there is a byte to write.
 */
export class EvidenceFile {
  /** Set if another file already had this name, and was removed. */
  replacedAnother = false;
  readonly #path: string;
  readonly #isRecord: boolean;
  readonly #isDurable: boolean;
  readonly #mask: Filter | undefined;
  readonly #hash = createHash('sha256');
  #fd: number | undefined;
  #bytes = 0;
  #written: RecordFile | undefined;

  /**
   * Set `isRecord` for a file beside a running step's output folder. Without a sandbox, the step could create a file of
   * that name first.
   */
  constructor(path: string, mask?: Filter, { isRecord = false, isDurable = true } = {}) {
    this.#path = path;
    this.#isRecord = isRecord;
    this.#isDurable = isDurable;
    this.#mask = mask;
  }

  get isMasked(): boolean {
    return this.#mask?.found ?? false;
  }

  write(data: Buffer | string): this {
    const chunk = typeof data === 'string' ? Buffer.from(data) : data;
    this.#put(this.#mask?.write(chunk) ?? chunk);
    return this;
  }

  /** Syncs and closes the file. Returns undefined if nothing was written. */
  close(): RecordFile | undefined {
    try {
      if (this.#mask) this.#put(this.#mask.end());
      if (this.#fd === undefined) return this.#written;
      if (this.#isDurable) fsyncSync(this.#fd);
      this.#written = { bytes: this.#bytes, hash: this.#hash.digest('hex'), ...(this.isMasked && { masked: true }) };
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
    this.#fd ??= this.#create();
    writeAll(this.#fd, chunk);
    this.#hash.update(chunk);
    this.#bytes += chunk.length;
  }

  #create(): number {
    mkdirSync(dirname(this.#path), { recursive: true });
    try {
      // Exclusive, so that a link planted under this name is never followed.
      return openSync(this.#path, 'wx', READ_ONLY);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST' || !this.#isRecord || this.replacedAnother) throw error;
      this.replacedAnother = true;
      rmSync(this.#path, { recursive: true });
      return this.#create();
    }
  }
}
