import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type Sqlite from 'better-sqlite3';
import { sql } from 'kysely';
import { codeOf } from '../../../core/errors.ts';
import { systemClock } from '../../clock.ts';
import { diskFull, isNearlyFull, releaseReserve, unlessDiskFull } from '../../disk/disk.ts';
import { type Backend, ROWS_PER_BATCH, type Row } from '../backend.ts';
import { LockFiles } from './lock-files.ts';
import { BUSY_TIMEOUT_MS, connect, openSqlite, sqliteDatabase } from './sqlite.ts';

export const IN_MEMORY = ':memory:';

const TRIES_FOR_ROOM = 10;
const WAIT_FOR_ROOM_MS = 25;

/** The SQLite file at a path, which is created on first use. */
export function embedded(path: string, { exclusive = false } = {}): Backend {
  if (path !== IN_MEMORY) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const sqlite = open(path, exclusive);
  const db = sqliteDatabase(sqlite);
  const owners = new LockFiles(dirname(path));
  return {
    db,
    // With exclusive access, this process may not own a run: it would lock every other process out of the store until
    // the run ended.
    owners: exclusive ? { self: () => Promise.reject(diskFull()), isAlive: (owner) => owners.isAlive(owner) } : owners,
    clock: systemClock,
    evictsFrozenOwners: false,
    // A transaction already holds the only write lock there is.
    lock: async () => {},
    hasTable: async (name) => (await sql`select 1 from sqlite_schema where name = ${name}`.execute(db)).rows.length > 0,
    isTransient: () => false,
    async *snapshot(tables) {
      // Use a second connection if possible, and a transaction that takes no write lock.
      const reader = exclusive || sqlite.memory ? sqlite : connect(path, BUSY_TIMEOUT_MS);
      try {
        reader.exec('begin');
        for (const table of tables) {
          let rows: Row[] = [];
          for (const row of reader.prepare<[], Row>(`select * from "${table}"`).iterate()) {
            if (rows.push(row) < ROWS_PER_BATCH) continue;
            yield { table, rows };
            rows = [];
          }
          if (rows.length > 0) yield { table, rows };
        }
      } finally {
        if (reader === sqlite) reader.exec('rollback');
        else reader.close();
      }
    },
    async faults() {
      const { rows } = await sql<{ integrity_check: string }>`pragma integrity_check`.execute(db);
      return rows.map((row) => row.integrity_check).filter((result) => result !== 'ok');
    },
    close() {
      owners.close();
      return db.destroy();
    },
  };
}

/** Opens the store for a short command that must work even when the disk is full. */
export async function embeddedEvenIfFull(path: string): Promise<Backend> {
  const attempt = (exclusive: boolean): Backend | undefined => {
    try {
      return embedded(path, { exclusive });
    } catch (error) {
      return unlessDiskFull(error);
    }
  };
  let backend = attempt(false) ?? attempt(true);
  // The disk has no room even for an empty write-ahead log. If another command is releasing the reserve too, its room
  // comes a moment after its name has gone.
  for (let tries = 0; !backend && tries < TRIES_FOR_ROOM; tries++) {
    releaseReserve(dirname(path));
    await new Promise((resolve) => setTimeout(resolve, tries * WAIT_FOR_ROOM_MS));
    backend = attempt(true);
  }
  if (!backend) throw diskFull();
  return backend;
}

function open(path: string, exclusive: boolean): Sqlite.Database {
  try {
    return openSqlite(path, { exclusive });
  } catch (error) {
    // SQLite does not say why it could not make a file.
    throw /^SQLITE_(CANTOPEN|IOERR)/.test(codeOf(error) ?? '') && isNearlyFull(dirname(path)) ? diskFull() : error;
  }
}
