import { type Query, QueryClient } from '@tanstack/react-query';
import { ApiError } from './client.ts';
import type { LiveEvent } from './types.ts';

/** Edited files and a worker's death make no event. */
const POLL_MS = 30_000;

declare module '@tanstack/react-query' {
  interface Register {
    queryMeta: {
      /** Which events may have changed a query's answer. Without it, any may. */
      follows?: (event: LiveEvent) => boolean;
      isSealed?: boolean;
    };
  }
}

export const cache = new QueryClient({
  defaultOptions: {
    queries: {
      // The server is often on loopback, where the browser's idea of being offline does not apply.
      networkMode: 'always',
      refetchInterval: POLL_MS,
      retry: (count, error) => count < 1 && error instanceof ApiError && (error.status === 0 || error.status >= 500),
    },
    mutations: { networkMode: 'always' },
  },
});

/** The options of a query whose answer cannot change, such as sealed evidence. */
export const SEALED = { staleTime: Infinity, refetchInterval: false, meta: { isSealed: true } } as const;

export function isSealed({ meta, state }: Query): boolean {
  return meta?.isSealed === true && !state.error;
}
