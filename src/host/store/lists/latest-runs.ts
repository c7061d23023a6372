import { sql } from 'kysely';
import { ORDINARY_RUN } from '../../../core/runs/purpose.ts';
import type { Database, Tables } from '../tables.ts';

/**
 * For each of these workflows that has run: its last run, and the statuses of its last `count` runs, newest first. One
 * query does it, since a query for each workflow is most of the time that a large fleet takes to list.
 */
export async function latestRuns(
  db: Database,
  workflows: string[],
  count: number,
): Promise<{ last: Tables['runs']; statuses: string[] }[]> {
  const newestFirst = sql`from runs where workflow = wanted.name and purpose = ${ORDINARY_RUN} order by position desc`;
  const { rows } = await sql<Tables['runs'] & { statuses: string }>`
    with wanted (name) as (values ${sql.join(workflows.map((name) => sql`(${name})`))})
    select newest.*, (
      select string_agg(status, ' ' order by position desc)
      from (select status, position ${newestFirst} limit ${count}) as latest
    ) as statuses
    from wanted join runs as newest on newest.id = (select id ${newestFirst} limit 1)`.execute(db);
  return rows.map(({ statuses, ...last }) => ({ last, statuses: statuses.split(' ') }));
}
