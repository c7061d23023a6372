import type { Link } from '../../../core/journal/chain.ts';
import { runOf, runStream } from '../../../core/journal/streams.ts';
import type { Database } from '../tables.ts';

/**
 * Every stream that any table refers to. Runs come last, because `audit` checks them against the streams before them.
 */
export async function namedStreams(db: Database): Promise<string[]> {
  const heads = await db.selectFrom('streams').select('id as stream').execute();
  const withEvents = await db.selectFrom('events').select('stream').distinct().execute();
  const withDecisions = await db.selectFrom('decisions').select('stream').distinct().execute();
  const runs = await db.selectFrom('runs').select('id').execute();
  const all = [
    ...new Set([
      ...[...heads, ...withEvents, ...withDecisions].map(({ stream }) => stream),
      ...runs.map(({ id }) => runStream(id)),
    ]),
  ];
  const isRun = (stream: string): number => Number(runOf(stream) !== undefined);
  return all.sort((a, b) => isRun(a) - isRun(b));
}

export function linksOf(db: Database, stream: string): Promise<Link[]> {
  return db.selectFrom('events').select(['seq', 'hash', 'body']).where('stream', '=', stream).orderBy('seq').execute();
}

export async function hasRuns(db: Database): Promise<boolean> {
  return (await db.selectFrom('runs').select('id').limit(1).executeTakeFirst()) !== undefined;
}
