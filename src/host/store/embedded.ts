import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { sql } from 'kysely';
import { systemClock } from '../clock.ts';
import { type Backend, ROWS_PER_BATCH, type Row } from './backend.ts';
import { LockFiles } from './lock-files.ts';
import { BUSY_TIMEOUT_MS, connect, openSqlite } from './sqlite.ts';

export const IN_MEMORY = ':memory:';

/** The SQLite file at a path, which is created on first use. */
export function embedded(path: string): Backend {
  if (path !== IN_MEMORY) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const db = openSqlite(path);
  const owners = new LockFiles(dirname(path));
  return {
    db,
    owners,
    clock: systemClock,
    evictsFrozenOwners: false,
    // A transaction already holds the only write lock there is.
    lock: async () => {},
    hasTable: async (name) => (await sql`select 1 from sqlite_schema where name = ${name}`.execute(db)).rows.length > 0,
    isTransient: () => false,
    async *snapshot(tables) {
      // On a connection of its own, in a transaction that takes no write lock.
      const reader = connect(path, BUSY_TIMEOUT_MS);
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
        reader.close();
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
