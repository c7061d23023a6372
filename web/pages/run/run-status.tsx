import type { ReactNode } from 'react';
import type { RunView } from '../../api/types.ts';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';

export function RunStatus({ run, as }: { run: Pick<RunView, 'status' | 'stalled'>; as?: 'badge' }): ReactNode {
  return <StatusIndicator status={run.stalled ? 'stalled' : run.status} as={as} />;
}
