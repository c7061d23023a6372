import type { ReactNode } from 'react';
import { useClock } from '../../lib/clock.ts';
import { formatDuration } from '../../lib/core.ts';

/** Shows a duration. While `to` is null, it counts up in whole seconds. */
export function Elapsed({ from, to }: { from: string; to: string | null }): ReactNode {
  const start = Date.parse(from);
  return useClock((now) =>
    formatDuration(to ? Date.parse(to) - start : Math.max(1, Math.ceil((now - start) / 1000)) * 1000),
  );
}
