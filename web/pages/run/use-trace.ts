import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { get, withQuery } from '../../api/client.ts';
import type { Conversation } from '../../api/types.ts';

const FOLLOW_MS = 1000;
/** How much of a trace is read before the reader has to ask for more. */
const BYTES_AT_ONCE = 4 * 1024 * 1024;

/** A turn's trace. Each read goes on from where the last one stopped. */
export function useTrace(url: string, isLive: boolean): [UseQueryResult<Conversation>, readMore: () => void] {
  const [room, setRoom] = useState(BYTES_AT_ONCE);
  const query = useQuery({
    queryKey: [url, isLive, room],
    async queryFn({ client, queryKey }): Promise<Conversation> {
      let held = client.getQueryData<Conversation>(queryKey) ?? { events: [], next: 0, more: true };
      while (held.next < room) {
        const piece = await get<Conversation>(withQuery(url, { from: held.next }));
        held = { ...piece, events: held.events.concat(piece.events) };
        if (!piece.more) break;
      }
      return held;
    },
    placeholderData: (previous) => previous,
    refetchInterval: isLive && FOLLOW_MS,
    gcTime: 0,
    meta: { follows: () => false },
  });
  return [query, () => setRoom(room + BYTES_AT_ONCE)];
}
