import { type Expression, type SelectQueryBuilder, sql } from 'kysely';
import { decodeEvent } from '../../../core/journal/chain.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { runStream } from '../../../core/journal/streams.ts';
import type { RunSummary } from '../../../core/runs/run-summary.ts';
import type { Database, Tables } from '../tables.ts';

/** A shorter term would be found in ids by chance. */
const SHORTEST_PART_OF_ID = 4;

export interface RunSearch {
  /** A run matches if it has each of these, in its id, its workflow's name, an input, an item or an error. */
  terms: string[];
  /** The first and the last moment at which it may have been created. */
  from?: number | undefined;
  to?: number | undefined;
}

type RunQuery = SelectQueryBuilder<Tables, 'runs', RunSummary>;

export function matching(all: RunQuery, { terms, from, to }: RunSearch): RunQuery {
  let query = all;
  if (from !== undefined) query = query.where('createdAt', '>=', from);
  if (to !== undefined) query = query.where('createdAt', '<=', to);
  for (const term of terms) {
    query = query.where(({ or, eb, selectFrom }) =>
      or([
        contains(sql`lower("workflow")`, term),
        ...(term.length >= SHORTEST_PART_OF_ID || term.startsWith('r-') ? [contains(sql.ref('id'), term)] : []),
        eb.exists(
          selectFrom('run_text')
            .select('seq')
            .whereRef('run_text.run', '=', 'runs.id')
            .where(contains(sql.ref('text'), term)),
        ),
      ]),
    );
  }
  return query;
}

/** The first event of a run that has a term in its searched text. */
export async function firstEventWith(db: Database, run: string, term: string): Promise<Recorded | undefined> {
  const row = await db
    .selectFrom('run_text')
    .innerJoin('events', (join) => join.on('stream', '=', runStream(run)).onRef('events.seq', '=', 'run_text.seq'))
    .select('body')
    .where('run', '=', run)
    .where(contains(sql.ref('text'), term))
    .orderBy('run_text.seq')
    .limit(1)
    .executeTakeFirst();
  return row && decodeEvent(row.body);
}

function contains(column: Expression<unknown>, term: string): Expression<boolean> {
  return sql`${column} like ${`%${term.replace(/[%_!]/g, '!$&')}%`} escape '!'`;
}
