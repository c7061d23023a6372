import type { ReactNode } from 'react';

export interface Figure {
  label: string;
  value: ReactNode;
  detail: ReactNode;
}

/** A row of headline values. */
export function Figures({ figures }: { figures: Figure[] }): ReactNode {
  if (figures.length === 0) return null;
  return (
    <dl className="card figures">
      {figures.map(({ label, value, detail }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd className="figure">{value}</dd>
          <dd>
            <small>{detail}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}
