import type { ReactNode } from 'react';
import { useStatus } from '../../api/queries.ts';
import { FEATURES } from '../../features.ts';
import { count } from '../../lib/core.ts';
import { Loaded } from '../../ui/feedback/loaded.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { Attention } from './attention.tsx';
import { Fleet } from './fleet.tsx';
import { FleetWarnings } from './fleet-warnings.tsx';
import { Locks } from './locks.tsx';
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
      actions={data && FEATURES.map(({ home }, index) => home?.Actions && <home.Actions key={index} status={data} />)}
    >
      <Loaded query={query}>
        {(status) => (
          <>
            <FleetWarnings status={status} />
            <Attention status={status} />
            <Fleet workflows={status.workflows} />
            <Locks locks={status.locks} />
            <Workers workers={status.workers} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
