import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type Sqlite from 'better-sqlite3';
import { codeOf } from '../../core/errors.ts';
import { statOf } from '../files.ts';
import { newId } from '../ids.ts';
import { connect } from './sqlite.ts';

/** A lock file is made a moment before it is locked, so a younger one is never swept. */
const SWEEP_AFTER_MS = 60_000;

/**
 * Tells which owners of runs are alive. Each holds an exclusive lock on a file of its own, which the system keeps
 * while the process is suspended and frees when it dies. A process id would prove neither.
 */
export class Owners {
  readonly #folder: string;
  #own: { id: string; lock: Sqlite.Database } | undefined;

  constructor(storeDir: string) {
    this.#folder = join(storeDir, 'owners');
  }

  /** This process's name as an owner. The first call takes its lock. */
  async self(): Promise<string> {
    if (!this.#own) {
      mkdirSync(this.#folder, { recursive: true });
      const id = newId(String(process.pid));
      const lock = connect(join(this.#folder, id), 1000);
      lock.exec('pragma journal_mode = memory; begin exclusive');
      this.#own = { id, lock };
      this.#sweep();
    }
    return this.#own.id;
  }

  async isAlive(owner: string | null): Promise<boolean> {
    return owner !== null && this.#isLocked(owner);
  }

  #isLocked(owner: string): boolean {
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

  close(): void {
    if (!this.#own) return;
    rmSync(join(this.#folder, this.#own.id), { force: true });
    this.#own.lock.close();
    this.#own = undefined;
  }

  #sweep(): void {
    for (const owner of readdirSync(this.#folder)) {
      const path = join(this.#folder, owner);
      const isOld = Date.now() - (statOf(path)?.mtimeMs ?? Date.now()) > SWEEP_AFTER_MS;
      if (isOld && !this.#isLocked(owner)) rmSync(path, { force: true });
    }
  }
}
