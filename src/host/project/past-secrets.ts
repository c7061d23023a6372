import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../../core/limits.ts';
import { MIN_DISTINCTIVE } from '../../core/masking/patterns.ts';
import { unlessDiskFull } from '../disk/disk.ts';
import { decrypt, encrypt, newKey } from '../evidence/originals.ts';
import { entriesOf } from '../files/entries.ts';
import { statOf } from '../files/files.ts';
import { writeWhole } from '../files/write-whole.ts';
import type { Project } from './project.ts';

const EXTENSION = '.json';

/**
 * The values that runs have had for each secret. A value stays in a waiting run's variables and in state files after the
 * secret is replaced, and a run may be resumed by a process that does not have it, so masking needs this record.
 *
 * What protects it is the store's folder, which steps and other users cannot read. The values are encrypted only so that
 * no search of the disk turns them up.
 */
export class PastSecrets {
  readonly #folder: string;

  constructor({ storeDir }: Project) {
    this.#folder = join(storeDir, 'past-secrets');
  }

  names(): string[] {
    const files = entriesOf(this.#folder).filter(({ name }) => name.endsWith(EXTENSION));
    return files.map(({ name }) => decodeURIComponent(name.slice(0, -EXTENSION.length)));
  }

  /** Newest first. A short value is left out once it has been replaced, because it would go on matching ordinary text. */
  values(name: string, current: string | undefined): string[] {
    return this.#read(name).filter((value) => (current ?? value) === value || value.length >= MIN_DISTINCTIVE);
  }

  add(name: string, value: string): void {
    const earlier = this.values(name, value);
    if (earlier.includes(value)) return;
    const key = newKey();
    const values = Buffer.from(JSON.stringify([value, ...earlier].slice(0, LIMITS.secretValues)));
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      const stored = JSON.stringify({ key, values: encrypt(values, key).toString('base64') });
      writeWhole(this.#fileOf(name), stored, { mode: 0o600, flush: true });
    } catch (error) {
      // The next step that is given the secret tries again.
      unlessDiskFull(error);
    }
  }

  #read(name: string): string[] {
    if (!statOf(this.#fileOf(name))) return [];
    const { key, values } = JSON.parse(readFileSync(this.#fileOf(name), 'utf8'));
    return JSON.parse(decrypt(Buffer.from(values, 'base64'), key).toString());
  }

  #fileOf(name: string): string {
    return join(this.#folder, encodeURIComponent(name) + EXTENSION);
  }
}
