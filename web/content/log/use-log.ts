import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { readSlice, type Slice, sizeOf } from '../../api/bytes.ts';

/** The most of a log that is in memory at one time. */
export const WINDOW_BYTES = 64 * 1024;
const FOLLOW_MS = 1000;

/** Reads one window of a log. Without `start` it reads the end of the log, and follows new output. */
export function useLog(url: string, start: number | undefined, isLive: boolean): UseQueryResult<Slice> {
  return useQuery({
    queryKey: [url, start, isLive],
    async queryFn({ client, queryKey }) {
      const cached = client.getQueryData<Slice>(queryKey);
      return cached && cached.size === (await sizeOf(url)) ? cached : readSlice(url, WINDOW_BYTES, start);
    },
    placeholderData: keepPreviousData,
    refetchInterval: isLive && FOLLOW_MS,
    gcTime: 0,
    meta: { refetchOn: () => false },
  });
}
