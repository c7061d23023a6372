import { useEffect, useState } from 'react';
import { cache, isImmutable } from './cache.ts';
import { get, withSessionKey } from './client.ts';
import type { LiveEvent } from './types.ts';

const DEBOUNCE_MS = 250;
const RECONNECT_MS = 1500;

export type Connection = 'connecting' | 'live' | 'lost';

/** Keeps what is on the page up to date with the journal. */
export function useLive(): Connection {
  const [connection, setConnection] = useState<Connection>('connecting');
  useEffect(() => {
    let stop = (): void => {};
    // A browser allows six connections to a host, so a hidden tab closes its event stream.
    const sync = (): void => {
      stop();
      if (!document.hidden) stop = listen(setConnection);
    };
    sync();
    document.addEventListener('visibilitychange', sync);
    return () => {
      document.removeEventListener('visibilitychange', sync);
      stop();
    };
  }, []);
  return connection;
}

function listen(setConnection: (connection: Connection) => void): () => void {
  const refresh = batchedRefresh();
  let source: EventSource;
  let timer: number | undefined;
  const open = (): void => {
    source = new EventSource(withSessionKey('/api/events'));
    source.onmessage = ({ data }) => refresh(JSON.parse(data));
    source.addEventListener('reset', () => refresh('everything'));
    source.addEventListener('ready', () => {
      setConnection('live');
      refresh('everything');
    });
    // We reconnect by hand, because EventSource never retries after a reply that is not a stream, such as a 502.
    source.onerror = () => {
      source.close();
      setConnection('lost');
      // EventSource does not say why it failed. If the session has expired, this request gets a 401 and reloads.
      get('/api/session').catch(() => {});
      timer = window.setTimeout(open, RECONNECT_MS);
    };
  };
  open();
  return () => {
    clearTimeout(timer);
    source.close();
  };
}

/**
 * Refetches the queries that events affect, one batch at a time. After each batch it waits as long as the batch took,
 * so that a busy fleet cannot overload the server with the console's requests.
 */
function batchedRefresh(): (event: LiveEvent | 'everything') => void {
  const waiting: (LiveEvent | 'everything')[] = [];
  let isBusy = false;
  return async (event) => {
    waiting.push(event);
    if (isBusy) return;
    isBusy = true;
    for (let delayMs = 0; waiting.length > 0; ) {
      await new Promise((resolve) => setTimeout(resolve, Math.max(DEBOUNCE_MS, delayMs)));
      const batch = waiting.splice(0);
      const began = performance.now();
      await cache.invalidateQueries({
        predicate: (query) =>
          !isImmutable(query) && batch.some((item) => item === 'everything' || (query.meta?.refetchOn?.(item) ?? true)),
      });
      delayMs = performance.now() - began;
    }
    isBusy = false;
  };
}
