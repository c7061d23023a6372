import { type Query, QueryClient } from '@tanstack/react-query';
import { ApiError } from './client.ts';
import type { LiveEvent } from './types.ts';

/** Queries also poll, because no event reports an edited file or a dead worker. */
const POLL_MS = 30_000;

declare module '@tanstack/react-query' {
  interface Register {
    queryMeta: {
      /** Says whether an event should refetch the query. Without it, every event does. */
      refetchOn?: (event: LiveEvent) => boolean;
      isImmutable?: boolean;
    };
  }
}

export const cache = new QueryClient({
  defaultOptions: {
    queries: {
      // The server is often on loopback, where the browser's idea of being offline does not apply.
      networkMode: 'always',
      refetchInterval: POLL_MS,
      retry: (count, error) => count < 1 && error instanceof ApiError && error.isUnconfirmed,
    },
    mutations: { networkMode: 'always' },
  },
});

/** The options for a query whose result cannot change, such as a finished attempt's files. */
export const IMMUTABLE = { staleTime: Infinity, refetchInterval: false, meta: { isImmutable: true } } as const;

export function isImmutable({ meta, state }: Query): boolean {
  return meta?.isImmutable === true && !state.error;
}
