import type { ReactNode } from 'react';
import type { Status } from '../../api/types.ts';
import { reveal } from '../../lib/core.ts';
import { Notice } from '../../ui/notice.tsx';

export function FleetWarnings({ status: { paused, workers, warnings } }: { status: Status }): ReactNode {
  return (
    <>
      {workers.length === 0 && (
        <Notice tone="bad" title="No scheduler is alive">
          No schedule fires, and no run is carried on. Start <code>countersign serve</code> or{' '}
          <code>countersign worker</code>.
        </Notice>
      )}
      {paused && (
        <Notice tone="warn" icon="pause" title="The fleet is paused">
          No schedule fires. Runs that have begun go on, and others can still be started.
        </Notice>
      )}
      {warnings.map(({ code, message }) => {
        if (code === 'no_scheduler') return null;
        if (code !== 'project_error') return <Notice key={message} tone="warn" title={message} />;
        return (
          <Notice key={message} tone="bad" title="An error in the project's files is stopping runs">
            {reveal(message)}
          </Notice>
        );
      })}
    </>
  );
}
