import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { to } from '../../../lib/links.ts';
import { Facts } from '../../../ui/facts.tsx';
import { LinkedText } from '../../../ui/linked-text.tsx';
import { Loaded } from '../../../ui/loaded.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { Page } from '../../../ui/page.tsx';
import { useStandings } from '../queries.ts';
import { UpgradeStatus } from '../status.tsx';
import { describeStrikes } from '../strikes.ts';
import { UpgradeButton } from '../upgrade-button.tsx';
import { Attempts } from './attempts.tsx';

export function StandingPage({ workflow }: { workflow: string }): ReactNode {
  return (
    <Loaded query={useStandings(workflow)}>
      {(found) =>
        found.map(({ status, contract, current, owed, stuck, attempts }) => (
          <Page
            key={workflow}
            title={`Upgrades of ${workflow}`}
            trail={[
              ['Upgrades', '/upgrades'],
              [workflow, to.workflow(workflow)],
            ]}
            badge={<UpgradeStatus as="badge" status={status} />}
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
                Owes: owed.map((rung) => rung.to).join(', ') || 'nothing',
                'Stuck for': stuck && describeStrikes(stuck),
                Answered: stuck?.answer,
              }}
            />
            {stuck && (
              <Notice
                tone={status === 'blocked' ? 'bad' : 'warn'}
                title={`It is stuck between ${stuck.from} and ${stuck.to ?? 'no contract'}`}
                action={
                  stuck.decision && (
                    <Link href={to.decision(stuck.decision)} className="button">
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
