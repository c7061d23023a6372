import { ORDINARY_RUN } from '../../../core/runs/purpose.ts';
import type { AttemptRecord, RunHistory } from '../../../core/runs/run-history.ts';
import type { RunSummary } from '../../../core/runs/run-summary.ts';
import { historyOf } from '../../../host/store/journal/history.ts';
import type { StoreReader } from '../../../host/store/store.ts';

export interface PastRun {
  summary: RunSummary;
  history: RunHistory;
  /** The last attempt of each visit, where that came to a result. */
  attempts: (AttemptRecord & { path: string })[];
}

export async function pastRun(reader: StoreReader, summary: RunSummary): Promise<PastRun> {
  const history = await historyOf(reader, summary.id);
  const attempts = [...history.visits.values()].flatMap(({ path, attempts: all }) => {
    const last = all.at(-1);
    return last?.result ? [{ ...last, path }] : [];
  });
  return { summary, history, attempts };
}

/** A workflow's own runs, oldest first: the latest, or those just before or from a position. */
export async function pastRuns(
  reader: StoreReader,
  workflow: string,
  { limit, before, from }: { limit: number; before?: number; from?: number },
): Promise<PastRun[]> {
  let query = reader.db
    .selectFrom('runs')
    .selectAll()
    .where('workflow', '=', workflow)
    .where('purpose', '=', ORDINARY_RUN);
  if (before !== undefined) query = query.where('position', '<', before);
  if (from !== undefined) query = query.where('position', '>=', from);
  const found = await query
    .orderBy('position', from === undefined ? 'desc' : 'asc')
    .limit(limit)
    .execute();
  const runs: PastRun[] = [];
  for (const summary of found.sort((a, b) => a.position - b.position)) runs.push(await pastRun(reader, summary));
  return runs;
}
