import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useParams } from '../lib/use-params.ts';

export interface Tab {
  id: string;
  label: string;
  count?: number;
}

interface Props {
  label: string;
  /** The part of the address that holds the choice. */
  param: string;
  tabs: Tab[];
  current: string;
  as?: 'tabs' | 'chips';
  /** Whatever else in the address a choice sets or clears. */
  also?: Record<string, string | null>;
}

export function Tabs({ label, param, tabs, current, as = 'tabs', also }: Props): ReactNode {
  const { href } = useParams();
  return (
    <nav className={as} aria-label={label}>
      {tabs.map(({ id, label, count }) => (
        <Link key={id} href={href({ ...also, [param]: id })} replace aria-current={id === current}>
          {label}
          {count !== undefined && <span className="count">{count.toLocaleString('en')}</span>}
        </Link>
      ))}
    </nav>
  );
}
