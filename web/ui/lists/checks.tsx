import type { ReactNode } from 'react';
import { reveal } from '../../lib/core.ts';
import { StatusIndicator } from '../status/status-indicator.tsx';
import { LinkedText } from '../text/linked-text.tsx';

interface Check {
  check: string;
  /** Null if the check did not run. */
  passed: boolean | null;
  detail?: string | undefined;
}

export function Checks({ checks }: { checks: Check[] }): ReactNode {
  return (
    <ul className="checks">
      {checks.map(({ check, passed, detail }, index) => (
        <li key={index}>
          <StatusIndicator
            as="icon"
            status={passed === null ? 'pending' : passed ? 'succeeded' : 'failed'}
            label={passed === null ? 'Not checked' : passed ? 'Passed' : 'Failed'}
          />
          <div className="lines pre-wrap">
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
