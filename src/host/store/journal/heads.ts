import { sql } from 'kysely';
import { PROJECT_STREAM, runStream, workflowStream } from '../../../core/journal/streams.ts';
import { UNENDED } from '../../../core/runs/run-events.ts';
import type { Database } from '../tables.ts';

export interface RunHead {
  id: string;
  workflow: string;
  seq: number;
}

/** The latest sequence number of the project's stream, and of every workflow's. */
export function projectAndWorkflowHeads(db: Database): Promise<{ id: string; seq: number }[]> {
  const prefix = workflowStream('');
  // The character after "/" is "0", so this range is every id with the prefix, and it can use the index.
  const past = `${prefix.slice(0, -1)}0`;
  return db
    .selectFrom('streams')
    .select(['id', 'seq'])
    .where((where) => where('id', '=', PROJECT_STREAM).or(where('id', '>', prefix).and('id', '<', past)))
    .execute();
}

/** The latest hash of every stream. */
export async function streamHashes(db: Database): Promise<Map<string, string>> {
  const rows = await db.selectFrom('streams').select(['id', 'hash']).execute();
  return new Map(rows.map(({ id, hash }) => [id, hash]));
}

/** The latest sequence number of each run's stream, for the runs that have not ended or for the given ids. */
export async function runHeads(db: Database, which: 'active' | string[]): Promise<RunHead[]> {
  if (which.length === 0) return [];
  const query = db
    .selectFrom('runs')
    .innerJoin('streams', (join) => join.on('streams.id', '=', sql<string>`${sql.lit(runStream(''))} || runs.id`))
    .select(['runs.id', 'runs.workflow', 'streams.seq']);
  return which === 'active'
    ? query.where('runs.status', 'in', UNENDED).execute()
    : query.where('runs.id', 'in', which).execute();
}
