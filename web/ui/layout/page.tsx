import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Icon } from '../icon.tsx';

interface Props {
  title: string;
  breadcrumbs?: [label: string, href: string][];
  badge?: ReactNode;
  summary?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, breadcrumbs, badge, summary, actions, children }: Props): ReactNode {
  return (
    <>
      <title>{`${title.slice(0, 80)} · Countersign`}</title>
      <div className="page-head">
        <div className="page-name">
          {breadcrumbs && (
            <nav className="breadcrumbs" aria-label="Breadcrumb">
              {breadcrumbs.map(([label, href]) => (
                <span key={href}>
                  <Link href={href}>{label}</Link>
                  <Icon name="chevron" />
                </span>
              ))}
            </nav>
          )}
          <div className="page-title">
            <h1>{title}</h1>
            {badge}
          </div>
          {summary && <p className="muted">{summary}</p>}
        </div>
        {actions && <div className="actions">{actions}</div>}
      </div>
      {children}
    </>
  );
}
