import type { ReactNode } from 'react';
import type { RunHeadline } from '../../api/types.ts';
import { capitalise } from '../../lib/format.ts';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';

export function RunStatus({ run, as }: { run: RunHeadline; as?: 'badge' }): ReactNode {
  const status = run.stalled ? 'stalled' : run.cancelling ? 'cancelling' : run.status;
  return <StatusIndicator status={status} label={run.blocked_by ? capitalise(run.blocked_by) : undefined} as={as} />;
}
