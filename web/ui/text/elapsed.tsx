import type { ReactNode } from 'react';
import { useClock } from '../../lib/clock.ts';
import { formatDuration } from '../../lib/core.ts';

interface Props {
  from: string;
  to: string | null;
  /** Time to leave out, such as that between a failure and its retry. */
  idleMs?: number;
}

/** Shows a duration. While `to` is null, it counts up in whole seconds. */
export function Elapsed({ from, to, idleMs = 0 }: Props): ReactNode {
  const start = Date.parse(from) + idleMs;
  return useClock((now) =>
    formatDuration(to ? Date.parse(to) - start : Math.max(1, Math.ceil((now - start) / 1000)) * 1000),
  );
}
