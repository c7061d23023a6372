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
/** Postgres ends a session that stays idle for this long, which frees its lock. */
const EXPIRE_WHEN_IDLE = "select set_config('idle_session_timeout', '10s', false)";
const HEARTBEAT_MS = 1000;

/**
 * Tells which owners are alive, by the locks that their sessions hold. Each also leaves a file in the project's
 * folder, by which another machine can tell whether it really shares that folder.
 */
export class OwnerLocks implements Owners {
  readonly #id = newId(String(process.pid));
  readonly #folder: string;
  readonly #session: Connections;
  #hasLock = false;
  #heartbeat: NodeJS.Timeout | undefined;
  #joined: Promise<void> | undefined;

  constructor(pg: typeof Pg, address: Address, route: Route, folder: string) {
    this.#folder = folder;
    this.#session = new Connections(pg, address, route, {
      max: 1,
      name: SESSION_NAME + this.#id,
      persistent: true,
      prepare: async (client) => {
        if (this.#heartbeat) await client.query(EXPIRE_WHEN_IDLE);
        if (this.#hasLock) await client.query(LOCK, [this.#id]);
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
   * From now on, this process counts as dead if it freezes, so that others take over all that it owns. A worker asks for
   * this. A command does not, because it may block for as long as a person reads in a pager.
   */
  async expireIfFrozen(): Promise<void> {
    const beat = (): Promise<unknown> => this.#session.rows(EXPIRE_WHEN_IDLE);
    await beat();
    this.#heartbeat ??= setInterval(() => beat().catch(() => {}), HEARTBEAT_MS).unref();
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
    clearInterval(this.#heartbeat);
    await this.#session.end();
    rmSync(join(this.#folder, this.#id), { force: true });
  }

  async #join(): Promise<void> {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.#folder, this.#id), '');
    await this.#session.rows(LOCK, [this.#id]);
    this.#hasLock = true;
    await sweepOwnerFiles(this.#folder, this.#id, this);
  }
}
