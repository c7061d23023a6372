import type { RunView, StepView } from '../../../api/types.ts';
import { count, showItem } from '../../../lib/core.ts';
import { formatNumber } from '../../../lib/format.ts';
import { mostNotable } from '../steps/selected-step.ts';

/** One item of a `for_each` loop, or one pass of another loop, with the totals of its steps. */
export interface LoopRow {
  index: number;
  /** The start of the item's value. */
  item: string | null;
  status: string;
  error: string | null;
  /** Its visits, at every depth. */
  steps: StepView[];
  /** Null until all its steps have ended. */
  durationMs: number | null;
  /** By `step: metric`. For a step that ran several times in the item, the last reading. */
  metrics: Map<string, number>;
}

/** The order of a list that may be cut short, so that the items which need a person are in it. */
const BY_URGENCY = [
  'failed',
  'waiting',
  'rejected',
  'stopped',
  'cancelled',
  'interrupted',
  'running',
  'succeeded',
  'pending',
];

export function loopRows({ steps, loops }: RunView, loop: StepView): LoopRow[] {
  const byItem = new Map<number, StepView[]>();
  for (const step of steps) {
    if (!step.path.startsWith(`${loop.path}[`)) continue;
    const index = Number.parseInt(step.path.slice(loop.path.length + 1), 10);
    byItem.get(index)?.push(step) ?? byItem.set(index, [step]);
  }
  const reported = loops.find(({ path }) => path === loop.path)?.items;
  const indexes = reported?.map(({ index }) => index) ?? [...byItem.keys()];
  return indexes.map((index) => {
    const all = byItem.get(index) ?? [];
    const own = all.filter(({ path }) => path.lastIndexOf('/') === path.indexOf('/', loop.path.length));
    const result = reported?.[index];
    const notable = mostNotable(own);
    const hasEnded = own.length > 0 && own.every(({ finished_at }) => finished_at);
    return {
      index,
      item: result ? showItem(result.item) : loop.item_count === null ? null : (own[0]?.item ?? null),
      status: result?.rejected ? 'rejected' : (result?.status ?? notable?.status ?? 'succeeded'),
      error: (result ?? notable)?.error ?? null,
      steps: all,
      durationMs: hasEnded ? own.reduce((sum, { duration_ms }) => sum + (duration_ms ?? 0), 0) : null,
      metrics: new Map(
        all.flatMap(({ id, metrics }) => Object.entries(metrics).map(([name, value]) => [`${id}: ${name}`, value])),
      ),
    };
  });
}

export function mostUrgentFirst(rows: LoopRow[]): LoopRow[] {
  return rows.toSorted((a, b) => BY_URGENCY.indexOf(a.status) - BY_URGENCY.indexOf(b.status));
}

/** Such as "80 items: 1 failed, 70 succeeded, 9 not reached". */
export function describeLoop({ item_count }: StepView, rows: LoopRow[]): string {
  const total = Math.max(item_count ?? 0, rows.length);
  const counts = BY_URGENCY.map((status) => {
    const amount = rows.filter((row) => row.status === status).length;
    return status === 'pending'
      ? ([amount + total - rows.length, 'not reached'] as const)
      : ([amount, status] as const);
  });
  const parts = counts.flatMap(([amount, word]) => (amount > 0 ? `${formatNumber(amount)} ${word}` : []));
  return [count(total, item_count === null ? 'round' : 'item'), parts.join(', ')].filter(Boolean).join(': ');
}
