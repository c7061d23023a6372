import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { useOpenDecisions, useOpenFindings } from '../api/queries.ts';
import { needsPerson } from '../pages/finding/needs-person.ts';
import { Icon, type IconName } from '../ui/icon.tsx';

export function Navigation(): ReactNode {
  const [place] = useLocation();
  const decisions = useOpenDecisions();
  const findings = useOpenFindings();
  const section = `/${place.split('/')[1]}`.replace('/workflows', '/');
  const entries: [href: string, label: string, icon: IconName, waiting?: number][] = [
    ['/', 'Home', 'home'],
    ['/decisions', 'Decisions', 'checkpoint', decisions.data?.length],
    ['/runs', 'Runs', 'play'],
    ['/findings', 'Findings', 'pulse', findings.data?.filter(needsPerson).length],
    ['/upgrades', 'Upgrades', 'ladder'],
  ];
  return (
    <nav className="navigation" aria-label="Sections">
      {entries.map(([href, label, icon, waiting = 0]) => (
        <Link key={href} href={href} aria-current={href === section ? 'page' : undefined}>
          <Icon name={icon} />
          {label}
          {waiting > 0 && <span className="count">{waiting > 99 ? '99+' : waiting}</span>}
        </Link>
      ))}
    </nav>
  );
}
