import type { ReactNode } from 'react';
import { ApiError } from '../../api/client.ts';
import { useStatus, useWorkflow } from '../../api/queries.ts';
import { FEATURES } from '../../features.ts';
import { useParams } from '../../lib/use-params.ts';
import { Tabs } from '../../ui/controls/tabs.tsx';
import { Loaded } from '../../ui/feedback/loaded.tsx';
import { Problems } from '../../ui/feedback/problems.tsx';
import { Card } from '../../ui/layout/card.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { Diagram } from '../diagram/diagram.tsx';
import { RunList } from '../run/run-list.tsx';
import { Definition } from './definition.tsx';
import { History } from './history.tsx';
import { Learnings } from './learnings.tsx';
import { StartButton } from './start-button.tsx';

const SLOTS = FEATURES.flatMap(({ workflow }) => workflow ?? []);
const ADDED_TABS = SLOTS.flatMap(({ tabs }) => tabs ?? []);

const TABS = [
  { id: '', label: 'History' },
  { id: 'diagram', label: 'Diagram' },
  ...ADDED_TABS,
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
      <Page title={name} breadcrumbs={[['Home', '/']]} summary="There is no such workflow in workflows/.">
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
          breadcrumbs={[['Home', '/']]}
          badge={
            fleet && row && SLOTS.map(({ Badge }, index) => Badge && <Badge key={index} row={row} fleet={fleet} />)
          }
          summary={workflow.description}
          actions={
            <>
              {fleet &&
                row &&
                SLOTS.map(({ Actions }, index) => Actions && <Actions key={index} row={row} fleet={fleet} />)}
              {!row?.errors && <StartButton label="Start run" workflow={name} variant="primary" />}
            </>
          }
        >
          <Problems problems={workflow.problems} />
          <Tabs label="Views" param="tab" tabs={TABS} current={tab} />
          {tab === '' && <History name={name} row={row} decisions={fleet?.decisions ?? []} />}
          {ADDED_TABS.map(({ id, Content }) => tab === id && <Content key={id} workflow={name} />)}
          {tab === 'diagram' && (
            <Card title="Steps">
              <Diagram definition={workflow} />
            </Card>
          )}
          {tab === 'learnings' && <Learnings workflow={name} />}
          {tab === 'definition' && <Definition workflow={workflow} />}
        </Page>
      )}
    </Loaded>
  );
}
