import type { RunSummary } from '../../core/journal/run-summary.ts';
import { runStream } from '../../core/journal/streams.ts';
import type { Database } from './tables.ts';

const RUN_ID = /\br-[0-9a-z]{12}\b/g;

/** The top runs that ended before a time, oldest first. */
export function endedBefore(db: Database, time: number): Promise<RunSummary[]> {
  return db
    .selectFrom('runs')
    .selectAll()
    .where('createdAt', '<', time)
    .where('finishedAt', '<', time)
    .where('parent', 'is', null)
    .orderBy('createdAt')
    .execute();
}

/** Every run that an open decision or an unresolved finding names, wherever in its record, and each workflow's latest. */
export async function neededRuns(db: Database, workflow: string): Promise<Set<string>> {
  const own = <T extends 'decisions' | 'findings'>(table: T) =>
    db
      .selectFrom(table as 'findings')
      .select('record')
      .where('workflow', '=', workflow);
  const records = [
    ...(await own('decisions').where('status', '=', 'open').execute()),
    ...(await own('findings').where('status', 'not in', ['resolved', 'dismissed']).execute()),
  ];
  const latest = await db
    .selectFrom('runs')
    .select('id')
    .where('workflow', '=', workflow)
    .where('position', 'in', (query) =>
      query
        .selectFrom('runs')
        .select(({ fn }) => fn.max('position').as('position'))
        .where('workflow', '=', workflow)
        .groupBy('purpose'),
    )
    .execute();
  return new Set([...records.flatMap(({ record }) => record.match(RUN_ID) ?? []), ...latest.map(({ id }) => id)]);
}

/** Removes a run's stream and the rows that are projected from it. */
export async function deleteRun(db: Database, run: string): Promise<void> {
  const stream = runStream(run);
  await db.deleteFrom('events').where('stream', '=', stream).execute();
  await db.deleteFrom('decisions').where('stream', '=', stream).execute();
  await db.deleteFrom('streams').where('id', '=', stream).execute();
  await db.deleteFrom('runs').where('id', '=', run).execute();
}
