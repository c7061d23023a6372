import { useQueries } from '@tanstack/react-query';
import { get } from '../../api/client.ts';
import type { LiveEvent, RecentCost } from '../../api/types.ts';

const PER_REQUEST = 50;

/** Costs are read from runs' journals, so only those of the workflows on the page are asked for. */
export function useCosts(names: string[]): Map<string, RecentCost> {
  const batches = Array.from({ length: Math.ceil(names.length / PER_REQUEST) }, (_, index) =>
    names.slice(index * PER_REQUEST, (index + 1) * PER_REQUEST),
  );
  const results = useQueries({
    queries: batches.map((batch) => ({
      queryKey: ['costs', batch],
      queryFn: () => get<RecentCost[]>(`/api/costs?${new URLSearchParams(batch.map((name) => ['workflow', name]))}`),
      meta: { refetchOn: ({ type, workflow }: LiveEvent) => type === 'run.finished' && batch.includes(workflow ?? '') },
    })),
  });
  return new Map(results.flatMap(({ data = [] }) => data.map((cost) => [cost.workflow, cost])));
}
