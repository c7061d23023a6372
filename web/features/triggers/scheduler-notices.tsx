import type { ReactNode } from 'react';
import type { Status } from '../../api/types.ts';
import { Notice } from '../../ui/feedback/notice.tsx';

export function SchedulerNotices({ status: { paused, workers } }: { status: Status }): ReactNode {
  return (
    <>
      {workers.length === 0 && (
        <Notice tone="bad" title="No scheduler is alive">
          No schedule fires, and no queued run starts. Start <code>countersign serve</code> or{' '}
          <code>countersign worker</code>.
        </Notice>
      )}
      {paused && (
        <Notice tone="warn" icon="pause" title="The fleet is paused">
          No schedule or event starts a run. Runs that have begun go on, and others can still be started.
        </Notice>
      )}
    </>
  );
}
