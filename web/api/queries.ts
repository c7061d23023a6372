import { type UseQueryResult, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { setServerTime } from '../lib/clock.ts';
import { get, getPage, path, post } from './client.ts';
import type { DecisionView, LiveEvent, RunView, Session, ShownDecision, Status, WorkflowView } from './types.ts';

/** A change to a file under review makes no event. */
const REVIEW_POLL_MS = 10_000;

export function useGet<T>(url: string, follows?: (event: LiveEvent) => boolean): UseQueryResult<T> {
  return useQuery({ queryKey: [url], queryFn: () => get<T>(url), meta: { follows } });
}

export interface List<T> extends Pick<UseQueryResult, 'error' | 'refetch'> {
  data: T[] | undefined;
  /** Reads the next page, if there is one. */
  more: (() => void) | undefined;
}

export function useList<T>(url: string, follows?: (event: LiveEvent) => boolean): List<T> {
  const { data, error, refetch, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: ['list', url],
    queryFn: ({ pageParam }) => getPage<T>(pageParam),
    initialPageParam: url,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    meta: { follows },
  });
  return { data, error, refetch, more: hasNextPage ? () => void fetchNextPage({ cancelRefetch: false }) : undefined };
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
    meta: { follows: () => false },
  });
}

/** A sign-in with the scope `read` is shown no control that would be refused. */
export function useMayAct(): boolean {
  return useSession().data?.scope === 'full';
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
  // Its children's decisions are its own too.
  return useGet(path`/api/runs/${id}`, ({ run, decision }) => Boolean(decision || run?.includes(id)));
}

/** Reading a decision presents it, unless nobody can be looking. */
export function usePresented(id: string): UseQueryResult<ShownDecision> {
  const mayAct = useMayAct();
  const url = path`/api/decisions/${id}`;
  return useQuery({
    queryKey: [url],
    queryFn: () => (mayAct && !document.hidden ? post<ShownDecision>(`${url}/present`) : get<ShownDecision>(url)),
    refetchInterval: ({ state }) => state.data?.status === 'open' && REVIEW_POLL_MS,
    gcTime: 0,
    meta: { follows: ({ decision, type }) => decision !== null && type !== 'decision.presented' },
  });
}
