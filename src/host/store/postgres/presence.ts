import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type Pg from 'pg';
import { statOf } from '../../files/files.ts';
import { newId } from '../../ids.ts';
import type { Owners } from '../backend.ts';
import { sweepOwnerFiles } from '../sqlite/owner-files.ts';
import type { Address, Route } from './address.ts';
import { Connections } from './connections.ts';

const SESSION_NAME = 'countersign owner ';
const KEY = 'hashtextextended($1, 0)';
const LOCK = `select pg_advisory_lock(${KEY})`;
/** After a restart nobody holds a lock, and the living need a moment to take theirs again. */
const IS_HELD = `select not pg_try_advisory_xact_lock_shared(${KEY}) or now() - pg_postmaster_start_time() < '3s' as held`;
const EVICT = `select pg_terminate_backend(pid, 2000) from pg_locks
  where locktype = 'advisory' and granted and pid <> pg_backend_pid() and (classid::int8 << 32 | objid::int8) = ${KEY}
  and database = (select oid from pg_database where datname = current_database())`;

/**
 * Tells which owners are alive, by the locks that their sessions hold. Each also leaves a file in the project's
 * folder, by which another machine can tell whether it really shares that folder.
 */
export class Presence implements Owners {
  readonly #id = newId(String(process.pid));
  readonly #folder: string;
  readonly #session: Connections;
  readonly #held = new Set<string>();
  #joined: Promise<void> | undefined;

  constructor(pg: typeof Pg, address: Address, route: Route, folder: string) {
    this.#folder = folder;
    this.#session = new Connections(pg, address, route, {
      max: 1,
      name: SESSION_NAME + this.#id,
      lasting: true,
      prepare: async (client) => {
        for (const name of this.#held) await client.query(LOCK, [name]);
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
    const [row] = await this.#session.rows<{ held: boolean }>(IS_HELD, [owner]);
    return row?.held === true;
  }

  /** Holds a name while some work goes on. Whoever else still holds it loses their session, and so counts as dead. */
  async seize(name: string, work: () => Promise<void>): Promise<void> {
    if (this.#held.has(name)) return work();
    if (await this.isAlive(name)) await this.#session.rows(EVICT, [name]);
    await this.#session.rows(LOCK, [name]);
    this.#held.add(name);
    try {
      await work();
    } finally {
      this.#held.delete(name);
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
    this.#held.add(this.#id);
    await sweepOwnerFiles(this.#folder, this);
  }
}
