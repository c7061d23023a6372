import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useParams } from '../../lib/use-params.ts';

export interface Tab {
  id: string;
  label: string;
  count?: number;
}

interface Props {
  label: string;
  /** The query parameter that stores the selected tab. */
  param: string;
  tabs: Tab[];
  current: string;
  as?: 'tabs' | 'chips';
  /** Other query parameters that selecting a tab sets or clears. */
  otherParams?: Record<string, string | null>;
}

export function Tabs({ label, param, tabs, current, as = 'tabs', otherParams }: Props): ReactNode {
  const { href } = useParams();
  return (
    <nav className={as} aria-label={label}>
      {tabs.map(({ id, label, count }) => (
        <Link key={id} href={href({ ...otherParams, [param]: id })} replace aria-current={id === current}>
          {label}
          {count !== undefined && <span className="count">{count.toLocaleString('en')}</span>}
        </Link>
      ))}
    </nav>
  );
}
