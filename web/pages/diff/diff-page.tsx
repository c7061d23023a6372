import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ComparedRun, RunDiff } from '../../../src/app/diff/views.ts';
import { path, withQuery } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import { count } from '../../lib/core.ts';
import { formatMoment, formatShortMoment } from '../../lib/format.ts';
import { links } from '../../lib/links.ts';
import { useParams } from '../../lib/use-params.ts';
import { Loaded } from '../../ui/feedback/loaded.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { Card } from '../../ui/layout/card.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { Paged } from '../../ui/lists/paged.tsx';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';
import { Changes } from './changes.tsx';
import { describeMeasures, StepTable, stepName } from './step-table.tsx';

export function DiffPage({ id }: { id: string }): ReactNode {
  const address = withQuery(path`/api/runs/${id}/diff`, { before: useParams().get('before') || null });
  return (
    <Loaded query={useGet<RunDiff>(address, ({ run }) => run === id)}>
      {({ before, after, same, changes, steps, left_out }) => (
        <Page
          title="What changed"
          breadcrumbs={[
            [after.workflow, links.workflow(after.workflow)],
            [formatShortMoment(after.created_at), links.run(after.id)],
          ]}
        >
          <dl className="card figures">
            <Side label="Before" run={before} />
            <Side label="After" run={after} />
          </dl>
          {same && <Notice tone="good" title="Nothing differs but duration and cost" />}
          {changes.length > 0 && (
            <Card title="The run" isPadded>
              <Changes changes={changes} />
            </Card>
          )}
          <Paged items={steps.filter((step) => step.changes.length > 0)} pageSize={25}>
            {(shown) =>
              shown.map((step, index) => (
                <Card key={index} title={`Step ${stepName(step)}`} isPadded>
                  <Changes changes={step.changes} />
                </Card>
              ))
            }
          </Paged>
          <Card
            title="Every step"
            count={steps.length}
            aside={left_out > 0 && `${count(left_out, 'more step')} not listed`}
          >
            <StepTable steps={steps} />
          </Card>
        </Page>
      )}
    </Loaded>
  );
}

function Side({ label, run }: { label: string; run: ComparedRun }): ReactNode {
  return (
    <div>
      <dt>{label}</dt>
      <dd className="figure">
        <Link href={links.run(run.id)} title={run.id}>
          {formatMoment(run.created_at)}
        </Link>{' '}
        <StatusIndicator as="badge" status={run.status} />
      </dd>
      <dd className="muted">{describeMeasures(run)}</dd>
      <dd className="muted">
        <code>{run.id}</code>
      </dd>
    </div>
  );
}
