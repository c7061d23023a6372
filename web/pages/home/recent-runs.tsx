import type { ReactNode } from 'react';
import { lookOf } from '../../ui/looks.ts';

const PLACES = 10;
const PITCH = 9;
const CROSS = 'M1 5.5l5 5M6 5.5l-5 5';
const RING = 'M3.5 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5';

/** A bar, a cross, a ring or a dash, so that they can be told apart without their colours. */
const SHAPES = { good: 'M3.5 4v8', bad: CROSS, warn: RING, info: RING, quiet: 'M1.5 8h4' };

/** Given newest first, and drawn with the newest at the right. */
export function RecentRuns({ statuses }: { statuses: string[] }): ReactNode {
  return (
    <svg className="recent" viewBox={`0 0 ${PLACES * PITCH} 16`} role="img">
      <title>{`Newest first: ${statuses.join(', ')}`}</title>
      {Array.from({ length: PLACES }, (_, age) => {
        const status = statuses[age];
        const tone = status && lookOf(status).tone;
        const place = `translate(${(PLACES - 1 - age) * PITCH + 1})`;
        return <path key={age} className={tone || 'unused'} transform={place} d={tone ? SHAPES[tone] : 'M3.5 8h0'} />;
      })}
    </svg>
  );
}
