import { type ReactNode, useEffect, useRef } from 'react';
import { useLocation } from 'wouter';
import { useLive } from '../api/live.ts';
import { useSession } from '../api/queries.ts';
import { Loaded } from '../ui/feedback/loaded.tsx';
import { Notice } from '../ui/feedback/notice.tsx';
import { ErrorBoundary } from './error-boundary.tsx';
import { Routes } from './routes.tsx';
import { Sidebar } from './sidebar.tsx';

export function Shell(): ReactNode {
  const connection = useLive();
  const session = useSession();
  const [pathname] = useLocation();
  const main = useRef<HTMLElement>(null);
  const last = useRef(pathname);
  useEffect(() => {
    if (last.current === pathname) return;
    last.current = pathname;
    // As after a full load, the keyboard and a screen reader start again from the new page.
    main.current?.focus({ preventScroll: true });
  }, [pathname]);
  useEffect(() => {
    // The router fires `pushState` when a link is followed. On Back and Forward, the browser restores the scroll.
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
          <Notice tone="warn" title="Reconnecting to the server" isAlert>
            What you see may be out of date. It will catch up by itself.
          </Notice>
        )}
        <ErrorBoundary key={pathname}>
          <Loaded query={session}>{() => <Routes />}</Loaded>
        </ErrorBoundary>
      </main>
    </div>
  );
}
