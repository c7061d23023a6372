import type { ReactNode } from 'react';
import { useClock } from '../../lib/clock.ts';
import { formatMoment, formatRelative } from '../../lib/format.ts';

export function Time({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={formatMoment(at)}>
      {useClock((now) => formatRelative(at, now))}
    </time>
  );
}
