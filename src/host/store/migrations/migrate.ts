import { CountersignError } from '../../../core/errors.ts';
import type { Backend } from '../backend.ts';
import type { Database } from '../tables.ts';
import { journal } from './001-journal.ts';
import { turns } from './002-turns.ts';
import { upgrades } from './003-upgrades.ts';
import { pulse } from './004-pulse.ts';
import { schedules } from './005-schedules.ts';
import { notices } from './006-notices.ts';
import { access } from './007-access.ts';
import { sessions } from './008-sessions.ts';
import { agentWrites } from './009-agent-writes.ts';
import { waiting } from './010-waiting.ts';
import { triggerEvents } from './011-trigger-events.ts';
import { searchAndSpend } from './012-search-and-spend.ts';

export type Migrations = Record<string, (db: Database) => Promise<void>>;

/** In order. A released migration never changes: add another. */
export const MIGRATIONS: Migrations = {
  journal,
  turns,
  upgrades,
  pulse,
  schedules,
  notices,
  access,
  sessions,
  agentWrites,
  waiting,
  triggerEvents,
  searchAndSpend,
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
