import type { ReactNode } from 'react';

interface Props {
  title: string;
  count?: number | undefined;
  /** Shown at the right of the title. */
  aside?: ReactNode;
  /** Tables and lists reach the card's edges; anything else is padded. */
  isPadded?: boolean;
  children: ReactNode;
}

export function Card({ title, count, aside, isPadded, children }: Props): ReactNode {
  return (
    <section className="card">
      <div className="card-head">
        <h2>
          {title} {count !== undefined && <span className="count">{count.toLocaleString('en')}</span>}
        </h2>
        {aside}
      </div>
      {isPadded ? <div className="padded stack">{children}</div> : children}
    </section>
  );
}
