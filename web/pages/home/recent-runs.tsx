import type { ReactNode } from 'react';
import { styleOf } from '../../ui/status/status-styles.ts';

const RUNS_SHOWN = 10;
const SPACING = 9;
const CROSS = 'M1 5.5l5 5M6 5.5l-5 5';
const RING = 'M3.5 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5';

/** Runs are drawn as a bar, a cross, a ring or a dash, so that they can be told apart without their colours. */
const SHAPES = { good: 'M3.5 4v8', bad: CROSS, warn: RING, info: RING, quiet: 'M1.5 8h4' };

/** `statuses` is newest first. The newest run is drawn at the right. */
export function RecentRuns({ statuses }: { statuses: string[] }): ReactNode {
  return (
    <svg className="recent" viewBox={`0 0 ${RUNS_SHOWN * SPACING} 16`} role="img">
      <title>{`Newest first: ${statuses.join(', ')}`}</title>
      {Array.from({ length: RUNS_SHOWN }, (_, age) => {
        const status = statuses[age];
        const tone = status && styleOf(status).tone;
        const place = `translate(${(RUNS_SHOWN - 1 - age) * SPACING + 1})`;
        return <path key={age} className={tone || 'unused'} transform={place} d={tone ? SHAPES[tone] : 'M3.5 8h0'} />;
      })}
    </svg>
  );
}
