import { useEffect, useState } from 'react';
import { cache, isSealed } from './cache.ts';
import { get } from './client.ts';
import type { LiveEvent } from './types.ts';

const SETTLE_MS = 250;
const RECONNECT_MS = 1500;

export type Connection = 'connecting' | 'live' | 'lost';

/** Keeps what is on the page up to date with the journal. */
export function useLive(): Connection {
  const [connection, setConnection] = useState<Connection>('connecting');
  useEffect(() => {
    let stop = (): void => {};
    // A browser allows six connections to a host, so a hidden tab gives its own up.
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

function listen(report: (connection: Connection) => void): () => void {
  const notice = refresher();
  let source: EventSource;
  let timer: number | undefined;
  const open = (): void => {
    source = new EventSource('/api/events');
    source.onmessage = ({ data }) => notice(JSON.parse(data));
    source.addEventListener('reset', () => notice('everything'));
    source.addEventListener('ready', () => {
      report('live');
      notice('everything');
    });
    // A browser gives up for good on a reply that is not a stream, such as a proxy's 502.
    source.onerror = () => {
      source.close();
      report('lost');
      // A stream does not say why it failed. If the sign-in has ended, this finds out.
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

/** One refresh at a time, and a rest as long as it took, so that a busy fleet cannot keep the server answering us. */
function refresher(): (news: LiveEvent | 'everything') => void {
  const waiting: (LiveEvent | 'everything')[] = [];
  let isBusy = false;
  return async (news) => {
    waiting.push(news);
    if (isBusy) return;
    isBusy = true;
    for (let rest = 0; waiting.length > 0; ) {
      await new Promise((resolve) => setTimeout(resolve, Math.max(SETTLE_MS, rest)));
      const batch = waiting.splice(0);
      const began = performance.now();
      await cache.invalidateQueries({
        predicate: (query) =>
          !isSealed(query) && batch.some((item) => item === 'everything' || (query.meta?.follows?.(item) ?? true)),
      });
      rest = performance.now() - began;
    }
    isBusy = false;
  };
}
