import type { ReactNode } from 'react';
import { useRun } from '../../api/queries.ts';
import { isSideRun } from '../../lib/core.ts';
import { sentence } from '../../lib/format.ts';
import { to } from '../../lib/links.ts';
import { Loaded } from '../../ui/loaded.tsx';
import { Page } from '../../ui/page.tsx';
import { RunActions } from './run-actions.tsx';
import { RunFacts } from './run-facts.tsx';
import { RunMark } from './run-mark.tsx';
import { RunNotices } from './run-notices.tsx';
import { RunResults } from './run-results.tsx';
import { Steps } from './steps.tsx';

export function RunPage({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useRun(id)}>
      {(run) => (
        <Page
          title={`${isSideRun(run) ? `${sentence(run.purpose)} run` : 'Run'} of ${run.workflow}`}
          trail={[
            ['Runs', '/runs'],
            [run.workflow, to.workflow(run.workflow)],
          ]}
          badge={<RunMark run={run} as="badge" />}
          actions={<RunActions run={run} />}
        >
          <RunFacts run={run} />
          <RunNotices run={run} />
          <Steps run={run} />
          <RunResults run={run} />
        </Page>
      )}
    </Loaded>
  );
}
