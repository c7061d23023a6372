import type { ReactNode } from 'react';
import type { WorkflowStatus } from '../../api/types.ts';
import { Mark } from '../../ui/mark.tsx';
import { Time } from '../../ui/time.tsx';

export function NextFire({ workflow: { paused, next_fire, missed } }: { workflow: WorkflowStatus }): ReactNode {
  return (
    <div className="lines">
      {paused ? <Mark status="waiting" label="Paused" /> : next_fire && <Time at={next_fire} />}
      {missed > 0 && <small className="warn">{missed} missed</small>}
    </div>
  );
}
