import type { ReactNode } from 'react';
import { useRun } from '../../api/queries.ts';
import { isSideRun } from '../../lib/core.ts';
import { humanise } from '../../lib/format.ts';
import { links } from '../../lib/links.ts';
import { Loaded } from '../../ui/feedback/loaded.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { RunLoops } from './loops/run-loops.tsx';
import { RunActions } from './run-actions.tsx';
import { RunFacts } from './run-facts.tsx';
import { RunNotices } from './run-notices.tsx';
import { RunResults } from './run-results.tsx';
import { RunSignals } from './run-signals.tsx';
import { RunStatus } from './run-status.tsx';
import { RunWaits } from './run-waits.tsx';
import { Steps } from './steps/steps.tsx';

export function RunPage({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useRun(id)}>
      {(run) => (
        <Page
          title={`${isSideRun(run) ? `${humanise(run.purpose)} run` : 'Run'} of ${run.workflow}`}
          breadcrumbs={[
            ['Runs', '/runs'],
            [run.workflow, links.workflow(run.workflow)],
          ]}
          badge={<RunStatus run={run} as="badge" />}
          actions={<RunActions run={run} />}
        >
          <RunFacts run={run} />
          <RunNotices run={run} />
          <RunWaits run={run} />
          <RunLoops run={run} areIndependent />
          <Steps run={run} />
          <RunLoops run={run} areIndependent={false} />
          <RunSignals run={run} />
          <RunResults run={run} />
        </Page>
      )}
    </Loaded>
  );
}
