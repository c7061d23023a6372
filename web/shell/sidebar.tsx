import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Connection } from '../api/live.ts';
import { useSession } from '../api/queries.ts';
import { useAction } from '../api/use-action.ts';
import { Icon } from '../ui/icon.tsx';
import { StatusIndicator } from '../ui/status/status-indicator.tsx';
import { Navigation } from './navigation.tsx';
import { ThemeButton } from './theme-button.tsx';

const LOGO = new URL('./logo.svg', import.meta.url).href;

export function Sidebar({ connection }: { connection: Connection }): ReactNode {
  const session = useSession().data;
  const signOut = useAction('/api/session/sign-out', () => location.reload());
  return (
    <header className="sidebar">
      <Link href="/" className="brand">
        <img src={LOGO} alt="" width={28} height={28} />
        <span className="lines">
          <strong>Countersign</strong>
          <small className="truncate" title={session?.project}>
            {session?.project.split('/').at(-1) ?? '\u00a0'}
          </small>
        </span>
      </Link>
      <Navigation />
      <div className="account">
        <span className="lines">
          <span className="truncate who">
            {session?.name}
            {session?.scope === 'read' && ' (read only)'}
          </span>
          <small>
            <StatusIndicator status={connection} />
          </small>
        </span>
        <ThemeButton />
        <button
          type="button"
          className="icon-button"
          aria-label="Sign out"
          title="Sign out"
          onClick={() => signOut.mutate({})}
        >
          <Icon name="leave" />
        </button>
      </div>
    </header>
  );
}
