import type { ReactNode } from 'react';
import { ApiError } from '../../api/client.ts';
import { useStatus, useWorkflow } from '../../api/queries.ts';
import { useParams } from '../../lib/use-params.ts';
import { Card } from '../../ui/card.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Mark } from '../../ui/mark.tsx';
import { Page } from '../../ui/page.tsx';
import { Problems } from '../../ui/problems.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { FindingList } from '../finding/finding-list.tsx';
import { PauseButton } from '../home/pause-button.tsx';
import { RunList } from '../run/run-list.tsx';
import { Definition } from './definition.tsx';
import { History } from './history.tsx';
import { Learnings } from './learnings.tsx';
import { Schedules } from './schedules.tsx';
import { StartButton } from './start-button.tsx';

const TABS = [
  { id: '', label: 'History' },
  { id: 'findings', label: 'Findings' },
  { id: 'schedules', label: 'Schedules' },
  { id: 'learnings', label: 'Learnings' },
  { id: 'definition', label: 'Definition' },
];

export function WorkflowPage({ name }: { name: string }): ReactNode {
  const fleet = useStatus().data;
  const row = fleet?.workflows.find((each) => each.name === name);
  const asked = useParams().get('tab');
  const tab = TABS.find(({ id }) => id === asked)?.id ?? '';
  const query = useWorkflow(name);
  // A workflow that was removed, or run from a loose file, still has its runs.
  if (query.error instanceof ApiError && query.error.status === 404)
    return (
      <Page title={name} trail={[['Home', '/']]} summary="There is no such workflow in workflows/.">
        <Card title="Runs">
          <RunList workflow={name} />
        </Card>
      </Page>
    );
  return (
    <Loaded query={query}>
      {(workflow) => (
        <Page
          title={name}
          trail={[['Home', '/']]}
          badge={
            row?.paused && (
              <Mark as="badge" status="waiting" label={fleet?.paused ? 'Paused with the fleet' : 'Paused'} />
            )
          }
          summary={workflow.description}
          actions={
            <>
              {row?.schedules[0] && !fleet?.paused && <PauseButton workflow={name} isPaused={row.paused} />}
              {!row?.errors && <StartButton label="Start run" workflow={name} weight="primary" />}
            </>
          }
        >
          <Problems problems={workflow.problems} />
          <Tabs label="Views" param="tab" tabs={TABS} current={tab} />
          {tab === '' && <History name={name} row={row} decisions={fleet?.decisions ?? []} />}
          {tab === 'findings' && (
            <Card title="Findings">
              <FindingList workflow={name} all />
            </Card>
          )}
          {tab === 'schedules' && <Schedules workflow={name} />}
          {tab === 'learnings' && <Learnings workflow={name} />}
          {tab === 'definition' && <Definition workflow={workflow} />}
        </Page>
      )}
    </Loaded>
  );
}
