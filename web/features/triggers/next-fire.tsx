import type { ReactNode } from 'react';
import type { WorkflowStatus } from '../../api/types.ts';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';
import { Time } from '../../ui/text/time.tsx';

export function NextFire({ workflow: { paused, next_fire, missed } }: { workflow: WorkflowStatus }): ReactNode {
  return (
    <div className="lines">
      {paused ? <StatusIndicator status="waiting" label="Paused" /> : next_fire && <Time at={next_fire} />}
      {missed > 0 && <small className="warn">{missed} missed</small>}
    </div>
  );
}
