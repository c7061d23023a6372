import type { ReactNode } from 'react';

/** Named values, in a column or a strip. Those that are null or false are left out. */
export function Facts({ of, as = 'list' }: { of: Record<string, ReactNode>; as?: 'list' | 'strip' }): ReactNode {
  return (
    <dl className={`facts-${as}`}>
      {Object.entries(of)
        .filter(([, value]) => value !== null && value !== undefined && value !== false)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
