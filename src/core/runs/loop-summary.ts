import type { Json } from '../json/json.ts';
import { countItems, type ItemLabel, type ItemStatus, labelOf, sumUp } from './items.ts';
import type { RunHistory, VisitRecord } from './run-history.ts';

export interface ItemSummary {
  index: number;
  item: Json;
  status: ItemStatus;
  /** The answer to a gate stopped it. */
  rejected: boolean;
  /** Why it failed or stopped. */
  error: string | null;
}

/** An independent loop, as a run's JSON gives it. Fields may be added, and never removed. */
export interface LoopSummary {
  id: string;
  path: string;
  /** Such as "37 succeeded, 2 rejected, 1 failed". */
  summary: string;
  counts: Record<ItemLabel, number>;
  items: ItemSummary[];
}

/** A list that may be cut short gives the items in this order, so that those which need a person are in it. */
const BY_URGENCY: ItemLabel[] = [
  'failed',
  'waiting',
  'rejected',
  'stopped',
  'cancelled',
  'running',
  'pending',
  'succeeded',
];

/** Sums up a run's independent loops. `isWorking` says whether a visit that has not ended is at work, or waits. */
export function loopSummaries(
  { loops, visits }: RunHistory,
  isWorking: (visit: VisitRecord) => boolean,
): LoopSummary[] {
  const begun = new Set<string>();
  const working = new Set<string>();
  for (const visit of loops.size > 0 ? visits.values() : []) {
    const isAtWork = visit.status === 'running' && visit.kind !== 'group' && isWorking(visit);
    for (const { index } of visit.path.matchAll(/\]/g)) {
      begun.add(visit.path.slice(0, index + 1));
      if (isAtWork) working.add(visit.path.slice(0, index + 1));
    }
  }

  return [...loops].map(([path, { items: values, results }]) => {
    const loop = visits.get(path) as VisitRecord;
    const unended = (key: string): ItemStatus => {
      if (loop.status !== 'running') return 'cancelled';
      return working.has(key) ? 'running' : begun.has(key) ? 'waiting' : 'pending';
    };
    const items = values.map((item, index): ItemSummary => {
      const { status = unended(`${path}[${index}]`), rejected = false, error = null } = results.get(index) ?? {};
      return { index, item, status, rejected, error };
    });
    return { id: loop.id, path, summary: sumUp(items), counts: countItems(items), items };
  });
}

export function mostUrgentFirst(items: ItemSummary[]): ItemSummary[] {
  return items.toSorted((a, b) => BY_URGENCY.indexOf(labelOf(a)) - BY_URGENCY.indexOf(labelOf(b)));
}
