import { sql } from 'kysely';
import { codeOf } from '../../../core/errors.ts';
import type { Project } from '../../project/project.ts';
import { type Backend, type DatabaseServer, ROWS_PER_BATCH, type Row, type RowBatch } from '../backend.ts';
import type { Database } from '../tables.ts';
import { type Address, HandshakeError, type Route } from './address.ts';
import { BossQueue } from './boss-queue.ts';
import { Connections, isDisconnection } from './connections.ts';
import { DatabaseClock } from './database-clock.ts';
import { postgresDatabase } from './dialect.ts';
import { findLibraries } from './libraries.ts';
import { OwnerLocks } from './owner-locks.ts';

const POOL_SIZE = 6;
const DEADLOCK = '40P01';

export class Postgres implements Backend {
  readonly evictsFrozenOwners = true;
  readonly db: Database;
  readonly owners: OwnerLocks;
  readonly clock: DatabaseClock;
  readonly queue: BossQueue;
  readonly server: DatabaseServer;
  readonly #connections: Connections;

  /** Our tables go in the database's schema `countersign`. */
  static async open(project: Project, address: Address): Promise<Postgres> {
    let failure: unknown;
    for (const route of address.routes) {
      const postgres = new Postgres(project, address, route);
      try {
        await postgres.clock.start();
        await postgres.#createSchema();
        return postgres;
      } catch (error) {
        await postgres.close();
        failure = address.explain(error);
        if (!(failure instanceof HandshakeError)) break;
      }
    }
    throw failure;
  }

  private constructor(project: Project, address: Address, route: Route) {
    const libraries = findLibraries(project.root);
    this.#connections = new Connections(libraries.pg, address, route, { max: POOL_SIZE, name: 'countersign' });
    this.db = postgresDatabase(this.#connections);
    this.owners = new OwnerLocks(libraries.pg, address, route, project.presenceDir);
    this.clock = new DatabaseClock(this.#connections);
    this.queue = new BossQueue(libraries, address, route, this.owners);
    this.server = {
      label: address.label,
      settings: (...names) => this.#settings(names),
      otherOwners: () => this.owners.others(),
    };
  }

  /** An advisory lock, since a stream that has no event yet has no row to lock. */
  async lock(tx: Database, name: string): Promise<void> {
    await sql`select pg_advisory_xact_lock(hashtextextended(${name}, 1))`.execute(tx);
  }

  async hasTable(name: string): Promise<boolean> {
    const found = "select from pg_tables where schemaname = 'countersign' and tablename = $1";
    return (await this.#connections.rows(found, [name])).length > 0;
  }

  isTransient(error: unknown): boolean {
    return codeOf(error) === DEADLOCK || isDisconnection(error);
  }

  async *snapshot(tables: string[]): AsyncGenerator<RowBatch> {
    const { query, release } = await this.#connections.connect();
    try {
      await query('begin isolation level repeatable read read only; set local idle_in_transaction_session_timeout = 0');
      for (const table of tables) {
        await query(`declare "${table}" cursor for select * from "${table}"`);
        const next = async (): Promise<Row[]> => (await query(`fetch ${ROWS_PER_BATCH} from "${table}"`)).rows;
        for (let rows = await next(); rows.length > 0; rows = await next()) yield { table, rows };
      }
    } finally {
      await query('rollback').finally(release);
    }
  }

  async faults(): Promise<string[]> {
    return [];
  }

  async close(): Promise<void> {
    this.clock.stop();
    await Promise.all([this.queue.close(), this.owners.close(), this.#connections.end()]);
  }

  async #settings(names: string[]): Promise<Record<string, string>> {
    const rows = await this.#connections.rows<{ name: string; setting: string }>(
      'select name, setting from pg_settings where name = any($1)',
      [names],
    );
    return Object.fromEntries(rows.map(({ name, setting }) => [name, setting]));
  }

  async #createSchema(): Promise<void> {
    if ((await this.#connections.rows("select from pg_namespace where nspname = 'countersign'")).length > 0) return;
    await this.db.transaction().execute(async (tx) => {
      await this.lock(tx, 'schema');
      await tx.schema.createSchema('countersign').ifNotExists().execute();
    });
  }
}
