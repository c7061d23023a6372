import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { humanise } from '../../../lib/format.ts';
import { links } from '../../../lib/links.ts';
import { Loaded } from '../../../ui/feedback/loaded.tsx';
import { Notice } from '../../../ui/feedback/notice.tsx';
import { Facts } from '../../../ui/layout/facts.tsx';
import { Page } from '../../../ui/layout/page.tsx';
import { LinkedText } from '../../../ui/text/linked-text.tsx';
import { useUpgradeStatuses } from '../queries.ts';
import { WorkflowUpgradeStatus } from '../status.tsx';
import { describeStrikes } from '../strikes.ts';
import { UpgradeButton } from '../upgrade-button.tsx';
import { Attempts } from './attempts.tsx';

export function WorkflowUpgradesPage({ workflow }: { workflow: string }): ReactNode {
  return (
    <Loaded query={useUpgradeStatuses(workflow)}>
      {(found) =>
        found.map(({ status, contract, current, owed, stuck, attempts }) => (
          <Page
            key={workflow}
            title={`Upgrades of ${workflow}`}
            breadcrumbs={[
              ['Upgrades', '/upgrades'],
              [workflow, links.workflow(workflow)],
            ]}
            badge={<WorkflowUpgradeStatus as="badge" row={{ status, stuck }} />}
            actions={
              status !== 'upgrading' &&
              (owed[0] || status === 'unverified') && <UpgradeButton workflow={workflow} isStuck={stuck !== null} />
            }
          >
            <Facts
              as="strip"
              of={{
                Contract: contract ?? 'none',
                'Top of the ladder': current,
                Pending: owed.map((rung) => rung.to).join(', ') || 'nothing',
                'Stuck for': stuck && describeStrikes(stuck),
                Answered: stuck?.answer && humanise(stuck.answer),
              }}
            />
            {stuck && (
              <Notice
                tone={status === 'blocked' ? 'bad' : 'warn'}
                title={`It is stuck between ${stuck.from} and ${stuck.to ?? 'no contract'}`}
                action={
                  stuck.decision && (
                    <Link href={links.decision(stuck.decision)} className="button">
                      See the decision
                    </Link>
                  )
                }
              >
                <LinkedText text={stuck.reason} />
              </Notice>
            )}
            <Attempts attempts={attempts} />
          </Page>
        ))
      }
    </Loaded>
  );
}
