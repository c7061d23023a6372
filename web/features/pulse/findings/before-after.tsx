import type { ReactNode } from 'react';
import { reveal } from '../../../lib/core.ts';
import type { FindingView } from '../types.ts';

export function BeforeAfter({ finding: { before, after } }: { finding: FindingView }): ReactNode {
  if (before === null && after === null) return null;
  return (
    <dl className="card figures pair">
      {Object.entries({ Before: before, After: after }).map(([when, text]) => (
        <div key={when}>
          <dt>{when}</dt>
          <dd className="figure pre-wrap">{reveal(text ?? '–')}</dd>
        </div>
      ))}
    </dl>
  );
}
