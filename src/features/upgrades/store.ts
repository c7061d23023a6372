import type { Recorded } from '../../core/journal/events.ts';
import { workflowOf } from '../../core/journal/streams.ts';
import type { Projection } from '../../host/store/projection.ts';
import type { Database } from '../../host/store/tables.ts';
import type { Upkeep } from '../../runtime/feature/upkeep.ts';
import { isUpgradeEvent, type RungAttempt, type UpgradeState } from './model/events.ts';
import { evolveUpgradeState, INITIAL_STATE } from './model/evolve-state.ts';

export type JudgedAttempt = RungAttempt & { at: number };

export interface UpgradeTables {
  standings: { workflow: string; record: string };
  /** `position` counts a workflow's attempts from 1. */
  rung_attempts: { workflow: string; position: number; id: string; record: string };
}

export const UPGRADES: Projection = {
  async apply(db, { events }) {
    for (const event of events.filter(isUpgradeEvent)) {
      const { workflow } = event;
      const record = JSON.stringify(evolveUpgradeState(await findUpgradeState(db, workflow), event));
      await db
        .insertInto('standings')
        .values({ workflow, record })
        .onConflict((conflict) => conflict.column('workflow').doUpdateSet({ record }))
        .execute();
      for (const attempt of attemptsIn([event])) {
        const last = await newestFirst(db, workflow).select('position').limit(1).executeTakeFirst();
        const row = { workflow, position: (last?.position ?? 0) + 1, id: attempt.id, record: JSON.stringify(attempt) };
        await db.insertInto('rung_attempts').values(row).execute();
      }
    }
  },

  async compare(db, { stream, events }) {
    const workflow = workflowOf(stream);
    if (workflow === undefined) return {};
    return {
      standings: [
        [await findUpgradeState(db, workflow)],
        [events.filter(isUpgradeEvent).reduce(evolveUpgradeState, INITIAL_STATE)],
      ],
      rung_attempts: [[await listAttempts(db, workflow)], [attemptsIn(events).reverse()]],
    };
  },
};

export async function findUpgradeState(db: Database, workflow: string): Promise<UpgradeState> {
  const row = await db.selectFrom('standings').select('record').where('workflow', '=', workflow).executeTakeFirst();
  return row ? JSON.parse(row.record) : INITIAL_STATE;
}

/** The names of the workflows whose last upgrade was blocked. An edit may have removed the cause since. */
export async function blockedWorkflows(db: Database): Promise<string[]> {
  const rows = await db.selectFrom('standings').select(['workflow', 'record']).execute();
  return rows.flatMap(({ workflow, record }) => ((JSON.parse(record) as UpgradeState).block ? workflow : [])).sort();
}

/** Newest first. */
export async function listAttempts(db: Database, workflow: string, limit?: number): Promise<JudgedAttempt[]> {
  const query = newestFirst(db, workflow).select('record');
  return (await (limit === undefined ? query : query.limit(limit)).execute()).map(({ record }) => JSON.parse(record));
}

export async function findAttempt(db: Database, id: string): Promise<JudgedAttempt | undefined> {
  const row = await db.selectFrom('rung_attempts').select('record').where('id', '=', id).executeTakeFirst();
  return row && JSON.parse(row.record);
}

function attemptsIn(events: Recorded[]): JudgedAttempt[] {
  return events.filter((event) => event.type === 'upgrade.finished').map(({ type: _, actor: __, ...rest }) => rest);
}

function newestFirst(db: Database, workflow: string) {
  return db.selectFrom('rung_attempts').where('workflow', '=', workflow).orderBy('position', 'desc');
}

export const UPGRADE_UPKEEP: Upkeep = {
  async clearRows(db, workflow) {
    for (const table of ['standings', 'rung_attempts'] as const)
      await db.deleteFrom(table).where('workflow', '=', workflow).execute();
  },
  openRecords: (db) => db.selectFrom('standings').select('record').execute(),
  evidenceIn: (event) => (event.type === 'upgrade.finished' ? event.diff : undefined),
};

declare module '../../host/store/tables.ts' {
  interface Tables extends UpgradeTables {}
}
