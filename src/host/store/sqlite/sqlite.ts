import { createRequire } from 'node:module';
import Sqlite from 'better-sqlite3';
import { CompiledQuery, type DatabaseConnection, type Driver, Kysely, SqliteDialect, SqliteDriver } from 'kysely';
import { CountersignError, codeOf } from '../../../core/errors.ts';
import type { Database } from '../tables.ts';

export const BUSY_TIMEOUT_MS = 30_000;
const MAX_STATEMENTS = 300;

let nativeBinding: string | undefined;

export function connect(path: string, timeout: number): Sqlite.Database {
  try {
    // The library's own search for its binary starts from the calling file, which in a bundle is ours.
    nativeBinding ??= createRequire(import.meta.filename).resolve('better-sqlite3/build/Release/better_sqlite3.node');
    return new Sqlite(path, { timeout, nativeBinding });
  } catch (error) {
    if (codeOf(error) !== 'MODULE_NOT_FOUND' && codeOf(error) !== 'ERR_DLOPEN_FAILED') throw error;
    throw new CountersignError('host', 'The SQLite binding is missing, or was built for another version of Node.', {
      code: 'no_sqlite',
      hint: 'Run "npm rebuild better-sqlite3" where Countersign is installed, with install scripts allowed.',
    });
  }
}

/**
 * Opens a database in WAL mode. Processes share the log through an index file, which cannot be created on a full disk.
 * With `exclusive`, the index is kept in memory instead, and other processes wait until this one closes the database.
 */
export function openSqlite(path: string, { exclusive = false } = {}): Sqlite.Database {
  // Retry by hand, because the busy timeout does not cover switching a new file to WAL or taking exclusive access.
  // The time is `uptime`, since `performance` would load more of Node at every start.
  for (const began = process.uptime(); ; ) {
    const sqlite = connect(path, exclusive ? 0 : BUSY_TIMEOUT_MS);
    try {
      if (exclusive) sqlite.exec('pragma locking_mode = exclusive; pragma temp_store = memory');
      sqlite.pragma('journal_mode = WAL');
      sqlite.pragma('synchronous = FULL');
      // Checkpoint often: a short log is overwritten in place, which is cheaper to sync than a file that grows.
      sqlite.pragma('wal_autocheckpoint = 200');
      // The first read is what opens the log.
      sqlite.pragma('schema_version');
      return sqlite;
    } catch (error) {
      sqlite.close();
      if (!codeOf(error)?.startsWith('SQLITE_BUSY') || (process.uptime() - began) * 1000 > BUSY_TIMEOUT_MS) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5 + Math.random() * 10);
    }
  }
}

export function sqliteDatabase(sqlite: Sqlite.Database): Database {
  return new Kysely({ dialect: new Dialect(sqlite) });
}

class Dialect extends SqliteDialect {
  readonly #driver: Driver;

  constructor(sqlite: Sqlite.Database) {
    const statements = new Map<string, Sqlite.Statement>();
    const prepare = (sql: string): Sqlite.Statement => {
      if (statements.size >= MAX_STATEMENTS) statements.clear();
      const statement = statements.get(sql) ?? sqlite.prepare(sql);
      statements.set(sql, statement);
      return statement;
    };
    const config = { database: { prepare, close: () => void sqlite.close() } };
    super(config);
    this.#driver = new (class extends SqliteDriver {
      /** A plain BEGIN takes the write lock late, and fails at once if another process has written meanwhile. */
      override async beginTransaction(connection: DatabaseConnection): Promise<void> {
        await connection.executeQuery(CompiledQuery.raw('begin immediate'));
      }

      /** On a full disk SQLite rolls back by itself, and a second rollback would hide the cause. */
      override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
        if (sqlite.inTransaction) await super.rollbackTransaction(connection);
      }
    })(config);
  }

  override createDriver(): Driver {
    return this.#driver;
  }
}
