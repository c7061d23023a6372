import { ORDINARY_RUN } from '../../core/runs/purpose.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import type { Usage } from '../../core/turns/trace.ts';
import { addUsage } from '../../core/turns/usage.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import { countUnpriced } from '../../host/store/records/turn-usage.ts';
import type { Store } from '../../host/store/store.ts';
import type { App } from '../app.ts';
import { type UsageView, usageView } from '../views/turn-view.ts';

const COUNTED_RUNS = 10;

export interface RecentCost {
  workflow: string;
  /** How many of its latest runs have ended, and so are counted. */
  runs: number;
  /** Over all of them. Null if no agent took a turn. */
  usage: UsageView | null;
  /** How many of their turns reported no cost, and so are missing from it. */
  unpriced_turns: number;
}

/** By workflow, then by run and ending. What a run used changes only when a retry gives it a new ending. */
const remembered = new WeakMap<Store, Map<string, Map<string, Usage | undefined>>>();

/** What the agents of each workflow used in its latest runs. */
export async function recentCosts({ store }: App, workflows: string[]): Promise<RecentCost[]> {
  const known = remembered.get(store) ?? new Map<string, Map<string, Usage | undefined>>();
  remembered.set(store, known);
  const costs: RecentCost[] = [];
  for (const workflow of workflows) {
    const before = known.get(workflow);
    const used = new Map<string, Usage | undefined>();
    const latest = await listRuns(store.db, { workflow, purpose: ORDINARY_RUN, limit: COUNTED_RUNS });
    const ended = latest.filter(({ finishedAt }) => finishedAt !== null);
    for (const run of ended) {
      const key = `${run.id} ${run.finishedAt}`;
      used.set(key, before?.has(key) ? before.get(key) : await usageOf(store, run));
    }
    if (used.size > 0) known.set(workflow, used);
    const usage = usageView([...used.values()].reduce(addUsage, undefined));
    costs.push({
      workflow,
      runs: used.size,
      usage,
      unpriced_turns: await countUnpriced(
        store.db,
        ended.map(({ id }) => id),
      ),
    });
  }
  return costs;
}

async function usageOf(store: Store, { id }: RunSummary): Promise<Usage | undefined> {
  return (await historyOf(store, id)).usage;
}
