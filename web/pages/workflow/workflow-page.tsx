import type { ReactNode } from 'react';
import { useStatus, useWorkflow } from '../../api/queries.ts';
import { PlainText } from '../../content/plain-text.tsx';
import { useParams } from '../../lib/use-params.ts';
import { Card } from '../../ui/card.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Mark } from '../../ui/mark.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Page } from '../../ui/page.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { FindingList } from '../finding/finding-list.tsx';
import { PauseButton } from '../home/pause-button.tsx';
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
  return (
    <Loaded query={useWorkflow(name)}>
      {({ description, problems, file, source }) => (
        <Page
          title={name}
          trail={[['Home', '/']]}
          badge={
            row?.paused && (
              <Mark as="badge" status="waiting" label={fleet?.paused ? 'Paused with the fleet' : 'Paused'} />
            )
          }
          summary={description}
          actions={
            <>
              {row?.schedules[0] && !fleet?.paused && <PauseButton workflow={name} isPaused={row.paused} />}
              {!row?.errors && <StartButton label="Start run" workflow={name} weight="primary" />}
            </>
          }
        >
          {problems.map(({ file, line, column, severity, rule, message }, index) => (
            <Notice
              key={index}
              tone={severity === 'error' ? 'bad' : 'warn'}
              title={`${file}:${line}:${column} ${severity}: ${rule}`}
            >
              {message}
            </Notice>
          ))}
          <Tabs label="Views" param="tab" tabs={TABS} current={tab} />
          {tab === '' && <History name={name} row={row} decisions={fleet?.decisions ?? []} />}
          {tab === 'findings' && (
            <Card title="Findings">
              <FindingList workflow={name} all />
            </Card>
          )}
          {tab === 'schedules' && <Schedules workflow={name} />}
          {tab === 'learnings' && <Learnings workflow={name} />}
          {tab === 'definition' && (
            <Card title={file}>
              {source ? <PlainText text={source} /> : <p className="padded muted">It cannot be read.</p>}
            </Card>
          )}
        </Page>
      )}
    </Loaded>
  );
}
