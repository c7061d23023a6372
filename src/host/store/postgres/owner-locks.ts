import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type Pg from 'pg';
import { statOf } from '../../files/files.ts';
import { newId } from '../../ids.ts';
import type { Owners } from '../backend.ts';
import { sweepOwnerFiles } from '../owner-files.ts';
import type { Address, Route } from './address.ts';
import { Connections } from './connections.ts';

const SESSION_NAME = 'countersign owner ';
const KEY = 'hashtextextended($1, 0)';
const LOCK = `select pg_advisory_lock(${KEY})`;
/**
 * Just after Postgres restarts, every owner counts as alive, because live ones need a moment to take their locks again.
 */
const IS_LOCKED = `select not pg_try_advisory_xact_lock_shared(${KEY}) or now() - pg_postmaster_start_time() < '3s' as locked`;
const EVICT = `select pg_terminate_backend(pid, 2000) from pg_locks
  where locktype = 'advisory' and granted and pid <> pg_backend_pid() and (classid::int8 << 32 | objid::int8) = ${KEY}
  and database = (select oid from pg_database where datname = current_database())`;

/**
 * Tells which owners are alive, by the locks that their sessions hold. Each also leaves a file in the project's
 * folder, by which another machine can tell whether it really shares that folder.
 */
export class OwnerLocks implements Owners {
  readonly #id = newId(String(process.pid));
  readonly #folder: string;
  readonly #session: Connections;
  readonly #locks = new Set<string>();
  #joined: Promise<void> | undefined;

  constructor(pg: typeof Pg, address: Address, route: Route, folder: string) {
    this.#folder = folder;
    this.#session = new Connections(pg, address, route, {
      max: 1,
      name: SESSION_NAME + this.#id,
      persistent: true,
      prepare: async (client) => {
        for (const name of this.#locks) await client.query(LOCK, [name]);
      },
    });
  }

  async self(): Promise<string> {
    this.#joined ??= this.#join().catch((error) => {
      this.#joined = undefined;
      throw error;
    });
    await this.#joined;
    return this.#id;
  }

  async isAlive(owner: string | null): Promise<boolean> {
    if (owner === null || owner === this.#id) return owner !== null;
    const [row] = await this.#session.rows<{ locked: boolean }>(IS_LOCKED, [owner]);
    return row?.locked === true;
  }

  /**
   * Takes a named lock for the duration of some work. Any other session that has the lock is terminated, so its owner
   * counts as dead.
   */
  async withStolenLock(name: string, work: () => Promise<void>): Promise<void> {
    if (this.#locks.has(name)) return work();
    if (await this.isAlive(name)) await this.#session.rows(EVICT, [name]);
    await this.#session.rows(LOCK, [name]);
    this.#locks.add(name);
    try {
      await work();
    } finally {
      this.#locks.delete(name);
      await this.#session.rows(`select pg_advisory_unlock(${KEY})`, [name]);
    }
  }

  /** How many other owners are alive, and how many of those have left no file in this machine's folder. */
  async others(): Promise<{ alive: number; unseen: number }> {
    const sessions = await this.#session.rows<{ name: string }>(
      'select application_name as name from pg_stat_activity where datname = current_database() and starts_with(application_name, $1)',
      [SESSION_NAME],
    );
    const found = { alive: 0, unseen: 0 };
    for (const owner of sessions.map(({ name }) => name.slice(SESSION_NAME.length))) {
      if (owner === this.#id || !(await this.isAlive(owner))) continue;
      found.alive++;
      // An owner that is leaving gives up its lock and then its file, so ask again.
      if (!statOf(join(this.#folder, owner)) && (await this.isAlive(owner))) found.unseen++;
    }
    return found;
  }

  async close(): Promise<void> {
    await this.#session.end();
    rmSync(join(this.#folder, this.#id), { force: true });
  }

  async #join(): Promise<void> {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.#folder, this.#id), '');
    await this.#session.rows(LOCK, [this.#id]);
    this.#locks.add(this.#id);
    await sweepOwnerFiles(this.#folder, this);
  }
}
