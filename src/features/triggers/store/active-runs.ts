import { activeRuns } from '../../../host/store/records/runs.ts';
import type { Database } from '../../../host/store/tables.ts';
import type { ActiveRunRow } from '../model/overlap.ts';

/** The active runs of one workflow, or of all, each with what its slot or event says of overlap. Oldest first. */
export function activeRunsWithTriggers(db: Database, workflow?: string): Promise<ActiveRunRow[]> {
  return activeRuns(db, workflow)
    .leftJoin('slots', 'slots.run', 'runs.id')
    .leftJoin('trigger_events as event', 'event.run', 'runs.id')
    .leftJoin('backfills', 'backfills.run', 'runs.id')
    .select(({ fn }) => [
      fn.coalesce('slots.overlap', 'event.overlap', 'backfills.overlap').as('overlap'),
      fn.coalesce('slots.variant', 'event.source', 'backfills.variant').as('variant'),
    ])
    .execute();
}

/** Whether any slot or event of a workflow has had an outcome. */
export async function hasBeenTriggered(db: Database, workflow: string): Promise<boolean> {
  for (const table of ['slots', 'trigger_events', 'backfills'] as const)
    if (await db.selectFrom(table).select('workflow').where('workflow', '=', workflow).limit(1).executeTakeFirst())
      return true;
  return false;
}

export async function countQueued(db: Database, workflow: string): Promise<number> {
  const query = db.selectFrom('runs').select(({ fn }) => fn.countAll().as('count'));
  const row = await query.where('status', '=', 'queued').where('workflow', '=', workflow).executeTakeFirst();
  return Number(row?.count);
}
