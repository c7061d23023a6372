import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type Sqlite from 'better-sqlite3';
import { codeOf } from '../../../core/errors.ts';
import { statOf } from '../../files/files.ts';
import { newId } from '../../ids.ts';
import type { Owners } from '../backend.ts';
import { sweepOwnerFiles } from '../owner-files.ts';
import { connect } from './sqlite.ts';

/** Each owner holds an exclusive lock on a file of its own, which the system keeps while the process is suspended. */
export class LockFiles implements Owners {
  readonly #folder: string;
  #own: { id: string; lock: Sqlite.Database } | undefined;

  constructor(storeDir: string) {
    this.#folder = join(storeDir, 'owners');
  }

  async self(): Promise<string> {
    if (!this.#own) {
      mkdirSync(this.#folder, { recursive: true });
      const id = newId(String(process.pid));
      const lock = connect(join(this.#folder, id), 1000);
      lock.exec('pragma journal_mode = memory; begin exclusive');
      this.#own = { id, lock };
      await sweepOwnerFiles(this.#folder, id, this);
    }
    return this.#own.id;
  }

  async isAlive(owner: string | null): Promise<boolean> {
    if (owner === null) return false;
    if (owner === this.#own?.id) return true;
    const path = join(this.#folder, owner);
    if (!statOf(path)) return false;
    const probe = connect(path, 0);
    try {
      // A read takes a shared lock, so two probes never mistake each other for the owner.
      probe.pragma('schema_version');
      return false;
    } catch (error) {
      if (codeOf(error)?.startsWith('SQLITE_BUSY')) return true;
      throw error;
    } finally {
      probe.close();
    }
  }

  async living(): Promise<string[]> {
    const living: string[] = [];
    for (const owner of statOf(this.#folder) ? readdirSync(this.#folder) : [])
      if (await this.isAlive(owner)) living.push(owner);
    return living;
  }

  close(): void {
    if (!this.#own) return;
    rmSync(join(this.#folder, this.#own.id), { force: true });
    this.#own.lock.close();
    this.#own = undefined;
  }
}
