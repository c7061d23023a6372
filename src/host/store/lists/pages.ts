import { sql } from 'kysely';
import type { Decision } from '../../../core/decisions/decision.ts';
import { decodeEvent } from '../../../core/journal/chain.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { runStream } from '../../../core/journal/streams.ts';
import { ORDINARY_RUN } from '../../../core/runs/purpose.ts';
import type { RunCreated, RunStatus } from '../../../core/runs/run-events.ts';
import type { RunSummary } from '../../../core/runs/run-summary.ts';
import type { Database } from '../tables.ts';
import { matching, type RunSearch } from './run-search.ts';

/**
 * A row's position in a list. Pages start from a cursor and not an offset, so the last page is as quick as the first.
 */
export type Cursor = [time: number, position: number, id: string];

interface PageFilter<Status> {
  workflow: string | undefined;
  /** Only one status, because an index cannot return the rows of several statuses in order. */
  status: Status;
  after: Cursor | undefined;
  limit: number;
}

/** Newest first. */
export function runsAfter(
  db: Database,
  filter: PageFilter<RunStatus | undefined>,
  search: RunSearch,
): Promise<RunSummary[]> {
  const { workflow, status, after, limit } = filter;
  let query = matching(db.selectFrom('runs').selectAll().where('purpose', '=', ORDINARY_RUN), search).limit(limit);
  if (status) query = query.where('status', '=', status);
  if (workflow !== undefined) {
    if (after) query = query.where('position', '<', after[1]);
    return query.where('workflow', '=', workflow).orderBy('position', 'desc').execute();
  }
  if (after) query = query.where(sql<boolean>`("createdAt", "position", "id") < (${sql.join(after)})`);
  return query.orderBy('createdAt', 'desc').orderBy('position', 'desc').orderBy('id', 'desc').execute();
}

/** Newest first. */
export async function decisionsAfter(
  db: Database,
  { workflow, status, after, limit }: PageFilter<Decision['status']>,
): Promise<Decision[]> {
  let query = db.selectFrom('decisions').select('record').where('status', '=', status).limit(limit);
  if (workflow !== undefined) query = query.where('workflow', '=', workflow);
  if (after) query = query.where(sql<boolean>`("openedAt", "id") < (${after[0]}, ${after[2]})`);
  const rows = await query.orderBy('openedAt', 'desc').orderBy('id', 'desc').execute();
  return rows.map(({ record }) => JSON.parse(record));
}

/** The first event of each of some runs, by the run's id. */
export async function creationsOf(db: Database, runs: string[]): Promise<Map<string, Recorded<RunCreated>>> {
  if (runs.length === 0) return new Map();
  const query = db.selectFrom('events').select('body').where('stream', 'in', runs.map(runStream)).where('seq', '=', 1);
  const events = (await query.execute()).map(({ body }) => decodeEvent(body) as Recorded<RunCreated>);
  return new Map(events.map((event) => [event.run, event]));
}
