import type { ReactNode } from 'react';
import { reveal } from '../lib/core.ts';
import { LinkedText } from './linked-text.tsx';
import { Mark } from './mark.tsx';

interface Check {
  check: string;
  /** Null if it was not tried. */
  passed: boolean | null;
  detail?: string | undefined;
}

export function Checks({ checks }: { checks: Check[] }): ReactNode {
  return (
    <ul className="checks">
      {checks.map(({ check, passed, detail }, index) => (
        <li key={index}>
          <Mark
            as="icon"
            status={passed === null ? 'pending' : passed ? 'succeeded' : 'failed'}
            label={passed === null ? 'Not checked' : passed ? 'Passed' : 'Failed'}
          />
          <div className="lines written">
            {reveal(check)}
            {detail && (
              <small>
                <LinkedText text={detail} />
              </small>
            )}
          </div>
        </li>
      ))}
    </ul>
  );
}
