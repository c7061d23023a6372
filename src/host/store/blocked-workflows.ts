import type { Standing } from '../../core/journal/upgrade.ts';
import type { Database } from './tables.ts';

/** The workflows whose last climb ended in a block, by name. An edit may have lifted it since. */
export async function blockedWorkflows(db: Database): Promise<string[]> {
  const rows = await db.selectFrom('standings').select(['workflow', 'record']).execute();
  return rows.flatMap(({ workflow, record }) => ((JSON.parse(record) as Standing).block ? workflow : [])).sort();
}
