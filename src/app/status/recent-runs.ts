import { workflowStream } from '../../core/journal/streams.ts';
import { isEnded } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { latestRuns } from '../../host/store/lists/latest-runs.ts';
import type { Store } from '../../host/store/store.ts';

const RECENT_RUNS = 10;
const STREAMS_PER_QUERY = 500;

export interface Recent {
  last: RunSummary | undefined;
  /** Newest first. */
  statuses: string[];
}

const remembered = new WeakMap<Store, Map<string, Recent & { seq: number }>>();

/**
 * The latest runs of each workflow. A run's start, end and pruning each move its workflow's stream, so while that
 * stands still and none of its runs is `unended`, a server has no need to read them again.
 */
export async function recentRuns(
  store: Store,
  workflows: string[],
  unended: RunSummary[],
): Promise<Map<string, Recent>> {
  const heads = new Map<string, number>();
  for (let from = 0; from < workflows.length; from += STREAMS_PER_QUERY) {
    const streams = workflows.slice(from, from + STREAMS_PER_QUERY).map(workflowStream);
    for (const { id, seq } of await store.db
      .selectFrom('streams')
      .select(['id', 'seq'])
      .where('id', 'in', streams)
      .execute())
      heads.set(id, seq);
  }
  const moving = new Set(unended.map(({ workflow }) => workflow));
  const before = remembered.get(store);
  const recent = new Map<string, Recent & { seq: number }>();
  const changed: string[] = [];
  for (const workflow of workflows) {
    const seq = heads.get(workflowStream(workflow)) ?? 0;
    const known = before?.get(workflow);
    const isKnown = known?.seq === seq && !moving.has(workflow) && known.statuses.every(isEnded);
    recent.set(workflow, isKnown ? known : { seq, last: undefined, statuses: [] });
    if (!isKnown && seq > 0) changed.push(workflow);
  }
  for (let from = 0; from < changed.length; from += STREAMS_PER_QUERY)
    for (const found of await latestRuns(store.db, changed.slice(from, from + STREAMS_PER_QUERY), RECENT_RUNS))
      Object.assign(recent.get(found.last.workflow) as Recent, found);
  remembered.set(store, recent);
  return recent;
}
