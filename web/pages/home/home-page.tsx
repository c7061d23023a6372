import type { ReactNode } from 'react';
import { useStatus } from '../../api/queries.ts';
import { count } from '../../lib/core.ts';
import { Loaded } from '../../ui/loaded.tsx';
import { Page } from '../../ui/page.tsx';
import { Attention } from './attention.tsx';
import { Fleet } from './fleet.tsx';
import { FleetWarnings } from './fleet-warnings.tsx';
import { PauseButton } from './pause-button.tsx';
import { Workers } from './workers.tsx';

export function HomePage(): ReactNode {
  const query = useStatus();
  const { data } = query;
  const running = data?.active.filter(({ status }) => status !== 'waiting').length ?? 0;
  return (
    <Page
      title="Home"
      summary={
        data && count(data.workflows.length, 'workflow') + (running > 0 ? `, ${count(running, 'run')} under way` : '')
      }
      actions={data && <PauseButton isPaused={data.paused} />}
    >
      <Loaded query={query}>
        {(status) => (
          <>
            <FleetWarnings status={status} />
            <Attention status={status} />
            <Fleet workflows={status.workflows} />
            <Workers workers={status.workers} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
