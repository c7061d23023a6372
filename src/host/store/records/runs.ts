import type { SelectQueryBuilder } from 'kysely';
import { runOf } from '../../../core/journal/streams.ts';
import type { PurposeName } from '../../../core/runs/purpose.ts';
import { ORDINARY_RUN } from '../../../core/runs/purpose.ts';
import type { RunStatus } from '../../../core/runs/run-events.ts';
import { affectsSummary, evolveSummary, type RunSummary } from '../../../core/runs/run-summary.ts';
import type { Projection } from '../projection.ts';
import type { Database, Tables } from '../tables.ts';
import { clearDue, setDue } from './due.ts';

export const RUNS: Projection = {
  async apply(db, { stream, events }, queue) {
    const id = runOf(stream);
    const relevant = events.filter(affectsSummary);
    if (id === undefined || relevant.length === 0) return;
    const before = await findRun(db, id);
    const after = relevant.reduce(evolveSummary, before);
    if (!after || after === before) return;

    const { workflow, position, status, error, finishedAt, idleMs, cancelRequestedAt, owner, epoch } = after;
    if (before)
      await db
        .updateTable('runs')
        .set({ status, error, finishedAt, idleMs, cancelRequestedAt, owner, epoch })
        .$if(position !== before.position || workflow !== before.workflow, (query) => query.set({ workflow, position }))
        .where('id', '=', after.id)
        .execute();
    else await db.insertInto('runs').values(after).execute();

    const parked = relevant.findLast((event) => event.type === 'run.waiting');
    if (status === 'waiting' && parked?.until) await setDue(db, { kind: 'wake', subject: after.id, at: parked.until });
    else if (before?.status === 'waiting' && status !== 'waiting') await clearDue(db, 'wake', after.id);
    if (status === 'queued' && owner === null && after.parent === null) await queue?.wake(after.id, db);
  },

  async compare(db, { events }) {
    const summary = events.reduce<RunSummary | undefined>(evolveSummary, undefined);
    return summary ? { runs: [[await findRun(db, summary.id)], [summary]] } : {};
  },
};

export function findRun(db: Database, id: string): Promise<RunSummary | undefined> {
  return db.selectFrom('runs').selectAll().where('id', '=', id).executeTakeFirst();
}

/** The highest position among a workflow's runs, or 0 if it has none. */
export async function lastPosition(db: Database, workflow: string): Promise<number> {
  const query = db.selectFrom('runs').select(({ fn }) => fn.max('position').as('position'));
  return (await query.where('workflow', '=', workflow).executeTakeFirst())?.position ?? 0;
}

export interface RunFilter {
  workflow?: string | undefined;
  status?: RunStatus[] | undefined;
  root?: string;
  purpose?: PurposeName;
  limit?: number;
}

/** Newest first. */
export function listRuns(db: Database, { workflow, status, root, purpose, limit }: RunFilter): Promise<RunSummary[]> {
  let query = db.selectFrom('runs').selectAll();
  query = workflow === undefined ? query.orderBy('createdAt', 'desc') : query.where('workflow', '=', workflow);
  if (status) query = query.where('status', 'in', status);
  if (purpose) query = query.where('purpose', '=', purpose);
  if (root) query = query.where('root', '=', root);
  if (limit !== undefined) query = query.limit(limit);
  return query.orderBy('position', 'desc').execute();
}

/** The top-level runs that are queued or running, of one workflow or of all, oldest first. */
export function activeRuns(db: Database, workflow?: string): SelectQueryBuilder<Tables, 'runs', RunSummary> {
  return db
    .selectFrom('runs')
    .selectAll('runs')
    .where('runs.status', 'in', ['queued', 'running'])
    .where('runs.parent', 'is', null)
    .where('runs.purpose', '=', ORDINARY_RUN)
    .$if(workflow !== undefined, (query) => query.where('runs.workflow', '=', workflow as string))
    .orderBy('runs.createdAt')
    .orderBy('runs.position');
}
