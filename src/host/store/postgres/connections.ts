import { setTimeout as delay } from 'node:timers/promises';
import type Pg from 'pg';
import { codeOf, messageOf } from '../../../core/errors.ts';
import type { Address, Route } from './address.ts';
import { SESSION_SETTINGS } from './session-settings.ts';
import { codecFor, fromPostgres, toPostgres, UNICODE } from './values.ts';

/** How long to wait for a database that has become unreachable. It is shorter than a takeover takes. */
const OUTAGE_MS = 8000;
const CONNECT_MS = 5000;
const RETRY_MS = 200;

/**
 * These timeouts stop a frozen process from keeping a stream locked. They also end the session of a machine that has
 * vanished, which frees its owner lock.
 */
const SESSION = `${SESSION_SETTINGS};
  set search_path = countersign, pg_catalog; set idle_in_transaction_session_timeout = '5s';
  set tcp_keepalives_idle = 5; set tcp_keepalives_interval = 2; set tcp_keepalives_count = 3;
  show server_encoding`;

export interface Connection {
  query(sql: string, values?: readonly unknown[]): Promise<Pg.QueryResult>;
  release(): void;
}

interface Options {
  max: number;
  /** How the sessions show in `pg_stat_activity`. */
  name: string;
  /** Keep idle connections, and replace one that is lost at once. */
  persistent?: boolean;
  prepare?(client: Pg.PoolClient): Promise<unknown>;
}

export function isDisconnection(error: unknown): boolean {
  const code = codeOf(error);
  if (code) return /^(08...|57P0.|25P03|E[A-Z_]+)$/.test(code) && !code.startsWith('ERR_');
  return /^(Connection terminated|Client (has encountered|was closed)|timeout exceeded)/.test(messageOf(error));
}

/** A pool that survives a short outage: it waits to reconnect, and repeats a read that was cut off. */
export class Connections {
  readonly #pool: Pg.Pool;
  readonly #address: Address;
  readonly #prepare: Options['prepare'];
  readonly #prepared = new WeakSet<Pg.PoolClient>();
  #hasConnected = false;
  #codec = UNICODE;

  constructor(pg: typeof Pg, address: Address, route: Route, { max, name, persistent, prepare }: Options) {
    this.#address = address;
    this.#prepare = prepare;
    this.#pool = new pg.Pool({
      ...route,
      application_name: name,
      max,
      keepAlive: true,
      connectionTimeoutMillis: CONNECT_MS,
      idleTimeoutMillis: persistent ? 0 : 30_000,
      types: { getTypeParser: (type: number) => fromPostgres(type, this.#codec) ?? pg.types.getTypeParser(type) },
    });
    // The next query on a lost connection reports it.
    this.#pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
    if (persistent) this.#pool.on('remove', () => void this.#reconnect());
  }

  async connect(): Promise<Connection> {
    let client: Pg.PoolClient | undefined = await this.#take();
    let isInTransaction = false;
    let lost: unknown;
    const query: Connection['query'] = async (sql, values = []) => {
      isInTransaction ||= /^(begin|start transaction)/.test(sql);
      try {
        if (!client) throw lost;
        return await client.query(
          sql,
          values.map((value) => toPostgres(value, this.#codec)),
        );
      } catch (error) {
        if (!isDisconnection(error)) throw error;
        client?.release(true);
        client = undefined;
        lost = error;
        // The server has rolled back by itself, and a second error would hide the first.
        if (sql === 'rollback') return { command: 'ROLLBACK', rowCount: 0, rows: [], fields: [], oid: 0 };
        if (isInTransaction || !sql.startsWith('select')) throw error;
        client = await this.#take();
        return query(sql, values);
      }
    };
    return { query, release: () => client?.release() };
  }

  async rows<Row>(sql: string, values?: unknown[]): Promise<Row[]> {
    const connection = await this.connect();
    return (await connection.query(sql, values).finally(connection.release)).rows;
  }

  async end(): Promise<void> {
    if (!this.#pool.ending) await this.#pool.end();
  }

  async #take(): Promise<Pg.PoolClient> {
    for (const began = performance.now(); ; await delay(RETRY_MS)) {
      let client: Pg.PoolClient | undefined;
      try {
        client = await this.#pool.connect();
        if (!this.#prepared.has(client)) {
          const results = (await client.query(SESSION)) as unknown as Pg.QueryResult[];
          this.#codec = codecFor(results.at(-1)?.rows[0].server_encoding);
          await this.#prepare?.(client);
          this.#prepared.add(client);
        }
        this.#hasConnected = true;
        return client;
      } catch (error) {
        client?.release(true);
        const isTransient = this.#hasConnected && isDisconnection(error) && performance.now() - began < OUTAGE_MS;
        if (!isTransient) throw this.#address.explain(error);
      }
    }
  }

  async #reconnect(): Promise<void> {
    while (this.#hasConnected && !this.#pool.ending && this.#pool.totalCount === 0)
      await this.rows('select').catch(() => delay(RETRY_MS));
  }
}
