import { type UseQueryResult, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { setServerTime } from '../lib/clock.ts';
import { IMMUTABLE } from './cache.ts';
import { get, getPage, path, post } from './client.ts';
import type { DecisionView, LiveEvent, RunView, Session, ShownDecision, Status, WorkflowView } from './types.ts';

/** An open decision polls, because no event reports a change to a file under review. */
const REVIEW_POLL_MS = 10_000;

export function useGet<T>(url: string, refetchOn?: (event: LiveEvent) => boolean): UseQueryResult<T> {
  return useQuery({ queryKey: [url], queryFn: () => get<T>(url), meta: { refetchOn } });
}

/** Reads a record once, for the parts of it that never change, such as those that name it. */
export function useNamed<T>(url: string): T | undefined {
  return useQuery({ queryKey: ['name', url], queryFn: () => get<T>(url), ...IMMUTABLE }).data;
}

export interface List<T> extends Pick<UseQueryResult, 'error' | 'refetch'> {
  data: T[] | undefined;
  /** Reads the next page, if there is one. */
  loadMore: (() => void) | undefined;
}

export function useList<T>(url: string, refetchOn?: (event: LiveEvent) => boolean): List<T> {
  const { data, error, refetch, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: ['list', url],
    queryFn: ({ pageParam }) => getPage<T>(pageParam),
    initialPageParam: url,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    meta: { refetchOn },
  });
  return {
    data,
    error,
    refetch,
    loadMore: hasNextPage ? () => void fetchNextPage({ cancelRefetch: false }) : undefined,
  };
}

export function useSession(): UseQueryResult<Session> {
  return useQuery({
    queryKey: ['session'],
    async queryFn() {
      const session = await get<Session>('/api/session');
      setServerTime(Date.parse(session.now));
      return session;
    },
    staleTime: Infinity,
    meta: { refetchOn: () => false },
  });
}

/** False for a read-only session, whose controls are hidden because the server would refuse them. */
export function useCanWrite(): boolean {
  return useSession().data?.scope === 'full';
}

export function useCanAnswer(): boolean {
  return ['full', 'answer'].includes(useSession().data?.scope ?? '');
}

export function useStatus(): UseQueryResult<Status> {
  return useGet('/api/status', ({ type }) => !/^(step|attempt|turn|tool)\./.test(type));
}

export function hasProjectError({ warnings }: Status): boolean {
  return warnings.some(({ code }) => code === 'project_error');
}

export function useOpenDecisions(): List<DecisionView> {
  return useList('/api/decisions?limit=100', ({ decision }) => decision !== null);
}

export function useWorkflow(name: string): UseQueryResult<WorkflowView> {
  return useGet(path`/api/workflows/${name}`, ({ workflow, run }) => workflow === name && run === null);
}

export function useRun(id: string): UseQueryResult<RunView> {
  // Any decision event refetches the run, because its view includes the decisions of its child runs.
  return useGet(path`/api/runs/${id}`, ({ run, decision }) => Boolean(decision || run?.includes(id)));
}

/** Loads a decision and records that it was presented, unless the tab is hidden or the session is read-only. */
export function usePresentedDecision(id: string): UseQueryResult<ShownDecision> {
  const canAnswer = useCanAnswer();
  const url = path`/api/decisions/${id}`;
  return useQuery({
    queryKey: [url],
    queryFn: () => (canAnswer && !document.hidden ? post<ShownDecision>(`${url}/present`) : get<ShownDecision>(url)),
    refetchInterval: ({ state }) => state.data?.status === 'open' && REVIEW_POLL_MS,
    gcTime: 0,
    meta: { refetchOn: ({ decision, type }) => decision !== null && type !== 'decision.presented' },
  });
}
