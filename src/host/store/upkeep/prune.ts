import { sql } from 'kysely';
import { decodeEvent } from '../../../core/journal/chain.ts';
import type { Head, Recorded } from '../../../core/journal/events.ts';
import { MILESTONES } from '../../../core/journal/milestones.ts';
import { runStream, workflowStream } from '../../../core/journal/streams.ts';
import type { RunSummary } from '../../../core/runs/run-summary.ts';
import type { Database } from '../tables.ts';

const RUN_ID = /\br-[0-9a-z]{12}\b/g;

/** The top-level runs that ended before a time, oldest first. */
export function endedBefore(db: Database, time: number, purpose?: RunSummary['purpose']): Promise<RunSummary[]> {
  return db
    .selectFrom('runs')
    .selectAll()
    .where('createdAt', '<', time)
    .where('finishedAt', '<', time)
    .where('parent', 'is', null)
    .$if(purpose !== undefined, (query) => query.where('purpose', '=', purpose as RunSummary['purpose']))
    .orderBy('createdAt')
    .execute();
}

/** A workflow's latest run of each purpose. */
export async function latestRuns(db: Database, workflow: string): Promise<string[]> {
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
  return latest.map(({ id }) => id);
}

/** The ids come back as one text, because making a row for each takes several times as long. */
export async function runIds(db: Database): Promise<Set<string>> {
  const ids = db.fn.agg<string | null>('string_agg', ['id', sql.lit(' ')]).as('ids');
  return new Set((await db.selectFrom('runs').select(ids).executeTakeFirst())?.ids?.split(' '));
}

/** The hashes of the milestones in a run's stream before its head, oldest first. */
export async function milestonesBefore(db: Database, run: string, head: Head): Promise<string[]> {
  const rows = await db
    .selectFrom('events')
    .select('hash')
    .where('stream', '=', runStream(run))
    .where('seq', '<', head.seq)
    .where((row) => row.or(MILESTONES.map((type) => row('body', 'like', `%"type":"${type}"%`))))
    .orderBy('seq')
    .execute();
  return rows.map(({ hash }) => hash);
}

/** Removes a run's stream and the rows that are projected from it. */
export async function deleteRun(db: Database, run: string): Promise<void> {
  const stream = runStream(run);
  await db.deleteFrom('events').where('stream', '=', stream).execute();
  await db.deleteFrom('decisions').where('stream', '=', stream).execute();
  await db.deleteFrom('agent_writes').where('scope', '=', run).execute();
  for (const table of ['locks', 'waits', 'signals', 'run_text'] as const)
    await db.deleteFrom(table).where('run', '=', run).execute();
  await db.deleteFrom('due').where('subject', '=', run).execute();
  await db.deleteFrom('streams').where('id', '=', stream).execute();
  await db.deleteFrom('runs').where('id', '=', run).execute();
}

/**
 * The tombstone of the one pruned run whose id has this prefix. Tombstones are not indexed, so this scans the
 * workflows' streams.
 */
export async function findPruned(db: Database, prefix: string): Promise<Recorded<{ run: string }> | undefined> {
  if (!/^r-[0-9a-z]+$/.test(prefix)) return undefined;
  const [only, another] = await db
    .selectFrom('events')
    .select('body')
    // A rename copies each tombstone into the new name's stream.
    .distinct()
    .where('stream', '>', workflowStream(''))
    .where('body', 'like', `%"type":"workflow.run_pruned","run":"${prefix}%`)
    .limit(2)
    .execute();
  const event = only && !another ? decodeEvent(only.body) : undefined;
  return event?.type === 'workflow.run_pruned' ? event : undefined;
}

/**
 * The id of every run that is mentioned anywhere in an open decision or in `others`. A child run's decision may mention
 * its parent.
 */
export async function namedRuns(db: Database, others: { record: string }[]): Promise<Set<string>> {
  const open = await db.selectFrom('decisions').select('record').where('status', '=', 'open').execute();
  return new Set([...open, ...others].flatMap(({ record }) => record.match(RUN_ID) ?? []));
}
