import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { readSlice, type Slice, sizeOf } from '../api/bytes.ts';

/** All of a log that the tab ever holds. */
export const WINDOW_BYTES = 64 * 1024;
const FOLLOW_MS = 1000;

/** A window on a log. With no start it is the end, and follows what is printed. */
export function useLog(url: string, start: number | undefined, isLive: boolean): UseQueryResult<Slice> {
  return useQuery({
    queryKey: [url, start, isLive],
    async queryFn({ client, queryKey }) {
      const held = client.getQueryData<Slice>(queryKey);
      return held && held.size === (await sizeOf(url)) ? held : readSlice(url, WINDOW_BYTES, start);
    },
    placeholderData: keepPreviousData,
    refetchInterval: isLive && FOLLOW_MS,
    gcTime: 0,
    meta: { follows: () => false },
  });
}
