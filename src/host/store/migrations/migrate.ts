import { CountersignError } from '../../../core/errors.ts';
import type { Backend } from '../backend.ts';
import type { Database } from '../tables.ts';

export type Migrations = Record<string, (db: Database) => Promise<void>>;

/** In order. A released migration never changes: add another. Each is loaded only for a store that needs it. */
export const MIGRATIONS: Migrations = {
  journal: async (db) => (await import('./001-journal.ts')).journal(db),
  turns: async (db) => (await import('./002-turns.ts')).turns(db),
  upgrades: async (db) => (await import('./003-upgrades.ts')).upgrades(db),
  pulse: async (db) => (await import('./004-pulse.ts')).pulse(db),
  schedules: async (db) => (await import('./005-schedules.ts')).schedules(db),
  notices: async (db) => (await import('./006-notices.ts')).notices(db),
  access: async (db) => (await import('./007-access.ts')).access(db),
  sessions: async (db) => (await import('./008-sessions.ts')).sessions(db),
  agentWrites: async (db) => (await import('./009-agent-writes.ts')).agentWrites(db),
  waiting: async (db) => (await import('./010-waiting.ts')).waiting(db),
  triggerEvents: async (db) => (await import('./011-trigger-events.ts')).triggerEvents(db),
  searchAndSpend: async (db) => (await import('./012-search-and-spend.ts')).searchAndSpend(db),
};

/** Brings a store up to date in one transaction. Safe when several processes start together. */
export async function migrate(backend: Backend, migrations: Migrations = MIGRATIONS): Promise<void> {
  const { db } = backend;
  const steps = Object.entries(migrations);
  const current = (await backend.hasTable('migrations')) ? await versionOf(db, steps.length) : 0;
  if (current === steps.length) return;

  await db.transaction().execute(async (tx) => {
    await backend.lock(tx, 'schema');
    await tx.schema
      .createTable('migrations')
      .ifNotExists()
      .addColumn('version', 'integer', (column) => column.primaryKey())
      .addColumn('name', 'text', (column) => column.notNull())
      .execute();
    // Read again under the lock: another process may have got there first.
    const done = await versionOf(tx, steps.length);
    for (const [index, [name, up]] of [...steps.entries()].slice(done)) {
      await up(tx);
      await tx
        .insertInto('migrations')
        .values({ version: index + 1, name })
        .execute();
    }
  });
}

async function versionOf(db: Database, known: number): Promise<number> {
  const { length: version } = await db.selectFrom('migrations').select('version').execute();
  if (version <= known) return version;
  throw tooNew(version, known);
}

export function tooNew(version: number, known = Object.keys(MIGRATIONS).length): CountersignError {
  return new CountersignError(
    'refused',
    `The store has format ${version}, and this Countersign knows formats up to ${known}.`,
    {
      code: 'store_too_new',
      hint: 'Upgrade Countersign. The store has not been changed.',
    },
  );
}
