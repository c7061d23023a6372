import { type ReactNode, useEffect, useRef } from 'react';
import { useLocation } from 'wouter';
import { useLive } from '../api/live.ts';
import { useSession } from '../api/queries.ts';
import { Loaded } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';
import { Boundary } from './boundary.tsx';
import { Routes } from './routes.tsx';
import { Sidebar } from './sidebar.tsx';

export function Shell(): ReactNode {
  const connection = useLive();
  const session = useSession();
  const [place] = useLocation();
  const main = useRef<HTMLElement>(null);
  const last = useRef(place);
  useEffect(() => {
    if (last.current === place) return;
    last.current = place;
    // As after a full load, the keyboard and a screen reader start again from the new page.
    main.current?.focus({ preventScroll: true });
  }, [place]);
  useEffect(() => {
    // The router announces a link that was followed. Back and Forward are left to the browser, which keeps the place.
    const toTop = (): void => scrollTo(0, 0);
    addEventListener('pushState', toTop);
    return () => removeEventListener('pushState', toTop);
  }, []);
  return (
    <div className="shell">
      <a className="skip" href="#main">
        Skip to the page
      </a>
      <Sidebar connection={connection} />
      <main id="main" ref={main} tabIndex={-1}>
        {connection === 'lost' && (
          <Notice tone="warn" title="Reconnecting to the server" isNews>
            What you see may be out of date. It will catch up by itself.
          </Notice>
        )}
        <Boundary key={place}>
          <Loaded query={session}>{() => <Routes />}</Loaded>
        </Boundary>
      </main>
    </div>
  );
}
