import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { get, withQuery } from '../../../api/client.ts';
import type { Conversation } from '../../../api/types.ts';

const FOLLOW_MS = 1000;
/** How much of a trace is read before the reader has to ask for more. */
const BYTES_AT_ONCE = 4 * 1024 * 1024;

/** Reads a turn's trace. Each request continues from where the previous one stopped. */
export function useTrace(url: string, isLive: boolean): [UseQueryResult<Conversation>, readMore: () => void] {
  const [byteLimit, setByteLimit] = useState(BYTES_AT_ONCE);
  const query = useQuery({
    queryKey: [url, isLive, byteLimit],
    async queryFn({ client, queryKey }): Promise<Conversation> {
      let trace = client.getQueryData<Conversation>(queryKey) ?? { events: [], next: 0, more: true, reply: null };
      while (trace.next < byteLimit) {
        const piece = await get<Conversation>(withQuery(url, { from: trace.next }));
        trace = { ...piece, events: trace.events.concat(piece.events) };
        if (!piece.more) break;
      }
      return trace;
    },
    placeholderData: keepPreviousData,
    refetchInterval: isLive && FOLLOW_MS,
    gcTime: 0,
    meta: { refetchOn: () => false },
  });
  return [query, () => setByteLimit(byteLimit + BYTES_AT_ONCE)];
}
