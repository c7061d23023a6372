import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../../../api/client.ts';
import { useGet } from '../../../api/queries.ts';
import { describeActor, reveal } from '../../../lib/core.ts';
import { formatMoment, humanise } from '../../../lib/format.ts';
import { links } from '../../../lib/links.ts';
import { Loaded } from '../../../ui/feedback/loaded.tsx';
import { Notice } from '../../../ui/feedback/notice.tsx';
import { Facts } from '../../../ui/layout/facts.tsx';
import { Page } from '../../../ui/layout/page.tsx';
import { styleOf } from '../../../ui/status/status-styles.ts';
import { LinkedText } from '../../../ui/text/linked-text.tsx';
import { Repairs } from '../repairs/repairs.tsx';
import { PULSE_STYLES, PulseStatus } from '../status.tsx';
import type { FindingDetail } from '../types.ts';
import { BeforeAfter } from './before-after.tsx';
import { Evidence } from './evidence.tsx';
import { ExampleRows } from './example-rows.tsx';
import { FindingActions } from './finding-actions.tsx';
import { FindingChart } from './finding-chart.tsx';
import { StatusHistory } from './status-history.tsx';
import './findings.css';

export function FindingPage({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useGet<FindingDetail>(path`/api/findings/${id}`, ({ finding }) => finding !== null)}>
      {(finding) => {
        const { workflow, step, rule, subject, severity, status, message, advice, moved_by, note, judgement } = finding;
        const style = styleOf(status, PULSE_STYLES);
        return (
          <Page
            title={step ? `${humanise(rule)} in ${step}` : humanise(rule)}
            breadcrumbs={[
              ['Findings', '/findings'],
              [workflow, links.workflow(workflow)],
            ]}
            badge={<PulseStatus as="badge" status={status} />}
            actions={<FindingActions finding={finding} />}
          >
            <Facts
              as="strip"
              of={{
                Severity: <PulseStatus status={severity} />,
                Subject: reveal(subject) || null,
                Opened: formatMoment(finding.opened_at),
                'Runs that showed it': finding.count,
                Module: humanise(finding.module),
                Id: finding.id,
              }}
            />
            {finding.reopened && (
              <Notice tone="warn" icon="goto" title={`Reopened by ${describeActor(moved_by)}`}>
                <LinkedText text={finding.reopened} />
              </Notice>
            )}
            {status !== 'open' && (
              <Notice tone={style.tone} icon={style.icon} title={`${style.label}, by ${describeActor(moved_by)}`}>
                {formatMoment(finding.moved_at)}
                {note && (
                  <blockquote>
                    <LinkedText text={note} />
                  </blockquote>
                )}
              </Notice>
            )}
            <div className="card padded lines">
              <p className="lead pre-wrap">
                <LinkedText text={message} />
              </p>
              <p className="muted pre-wrap">
                <LinkedText text={advice} />
              </p>
              {finding.first_run && (
                <p>
                  <Link href={links.diff(finding.first_run)}>
                    Compare the first run that showed it with the last good one
                  </Link>
                </p>
              )}
            </div>
            {judgement && (
              <Notice tone="quiet" icon="agent" title={`The agent ${judgement.by.name} ${judgement.verdict} it`}>
                <LinkedText text={judgement.reason} />
              </Notice>
            )}
            <Repairs finding={finding.id} />
            <BeforeAfter finding={finding} />
            <FindingChart id={finding.id} />
            <ExampleRows examples={finding.examples} />
            <Evidence citations={finding.evidence} />
            <StatusHistory history={finding.history} />
          </Page>
        );
      }}
    </Loaded>
  );
}
