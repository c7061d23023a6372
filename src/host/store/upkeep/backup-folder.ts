import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CountersignError, refusal } from '../../../core/errors.ts';
import { isObject, tryParseJson } from '../../../core/json/json.ts';
import { fingerprint, statOf, sync } from '../../files/files.ts';

/** The contents of `backup.json`. It is written last, so an incomplete backup has none. */
export interface Manifest {
  countersign: string;
  /** How many of the store's migrations its tables have had. */
  format: number;
  created_at: string;
  tables_sha256: string;
  runs: number;
  files: number;
  /** The names of the files in `keys/`. A backup by release 0.1.0 has none. */
  keys?: string[];
  /** The files, by their paths from the project, that a step was writing for as long as the backup waited. */
  incomplete?: string[];
}

/** A backup: `backup.json`, the store's rows, private keys under `keys/`, and under `files/` the rest of `.countersign/`. */
export class BackupFolder {
  readonly path: string;
  readonly tables: string;
  readonly files: string;
  readonly keys: string;
  /** The key that signs links. It is kept out of the tables, which steps may be able to read. */
  readonly linkKey: string;
  readonly #manifest: string;

  constructor(path: string) {
    this.path = path;
    this.tables = join(path, 'tables.jsonl.gz');
    this.files = join(path, 'files');
    this.keys = join(path, 'keys');
    this.linkKey = join(this.keys, 'link-key');
    this.#manifest = join(path, 'backup.json');
  }

  create(): void {
    const stats = statOf(this.path);
    if (stats && (!stats.isDirectory() || readdirSync(this.path).length > 0))
      throw refusal('exists', `${this.path} is already there.`, 'Name a new folder for the backup.');
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
  }

  async seal(facts: Omit<Manifest, 'tables_sha256'>): Promise<Manifest> {
    const manifest = { ...facts, tables_sha256: (await fingerprint(this.tables)).hash };
    writeFileSync(this.#manifest, `${JSON.stringify(manifest, null, 2)}\n`, { flush: true });
    sync(this.path);
    return manifest;
  }

  /** Refuses a folder that is not a whole backup. */
  async open(): Promise<Manifest> {
    const unusable = (problem: string): CountersignError =>
      new CountersignError('usage', `${this.path} ${problem}.`, {
        code: 'bad_backup',
        hint: 'Name a folder that "countersign backup" wrote. Nothing has been changed.',
      });
    const manifest = statOf(this.#manifest)?.isFile() && tryParseJson(readFileSync(this.#manifest, 'utf8'));
    if (!isObject(manifest) || !Number.isInteger(manifest.format))
      throw unusable('is not a backup, or was cut short: it has no readable backup.json');
    if (!statOf(this.tables) || (await fingerprint(this.tables)).hash !== manifest.tables_sha256)
      throw unusable('is damaged: its tables do not match their hash');
    return manifest as unknown as Manifest;
  }

  /** A copy of a backup that a step made has no keys, since steps cannot see them. It can still be restored. */
  lostKeys({ keys = [] }: Manifest): string[] {
    return keys.filter((name) => !statOf(join(this.keys, basename(name)))?.size);
  }
}
