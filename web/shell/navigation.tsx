import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { useOpenDecisions } from '../api/queries.ts';
import type { NavigationEntry } from '../features/slots.ts';
import { FEATURES } from '../features.ts';
import { Icon } from '../ui/icon.tsx';

const ENTRIES: NavigationEntry[] = [
  { href: '/', label: 'Home', icon: 'home' },
  { href: '/decisions', label: 'Decisions', icon: 'checkpoint', useCount: () => useOpenDecisions().data?.length },
  { href: '/runs', label: 'Runs', icon: 'play' },
  ...FEATURES.flatMap(({ navigation }) => navigation ?? []),
  { href: '/spend', label: 'Spend', icon: 'spend' },
];

export function Navigation(): ReactNode {
  const [pathname] = useLocation();
  const section = `/${pathname.split('/')[1]}`.replace('/workflows', '/');
  return (
    <nav className="navigation" aria-label="Sections">
      {ENTRIES.map(({ href, label, icon, useCount }) => (
        <Link key={href} href={href} aria-current={href === section ? 'page' : undefined}>
          <Icon name={icon} />
          {label}
          {useCount && <WaitingCount useCount={useCount} />}
        </Link>
      ))}
    </nav>
  );
}

function WaitingCount({ useCount }: { useCount(): number | undefined }): ReactNode {
  const waiting = useCount() ?? 0;
  return waiting > 0 && <span className="count">{waiting > 99 ? '99+' : waiting}</span>;
}
