import type { ReactNode } from 'react';
import { useGet } from '../../../api/queries.ts';
import { Empty } from '../../../ui/feedback/empty.tsx';
import { Loaded } from '../../../ui/feedback/loaded.tsx';
import { Page } from '../../../ui/layout/page.tsx';
import { useUpgradeStatuses } from '../queries.ts';
import type { RungView } from '../types.ts';
import { UpgradeButton } from '../upgrade-button.tsx';
import { Ladder } from './ladder.tsx';
import { StatusTable } from './status-table.tsx';

export function UpgradesPage(): ReactNode {
  const ladder = useGet<RungView[]>('/api/ladder', () => false);
  const statuses = useUpgradeStatuses();
  const hasPending = statuses.data?.some(({ status }) => status === 'owes' || status === 'unverified');
  return (
    <Page
      title="Upgrades"
      summary="Which upgrades each workflow has had, and which it still needs."
      actions={hasPending && <UpgradeButton />}
    >
      <Loaded query={ladder}>
        {(rungs) =>
          rungs.length === 0 ? (
            <div className="card">
              <Empty icon="ladder" title="This project has no upgrades">
                <p>
                  Each file in <code>upgrades/</code> takes workflows from one contract to the next.
                </p>
              </Empty>
            </div>
          ) : (
            <Loaded query={statuses}>
              {(fleet) => (
                <>
                  <Ladder rungs={rungs} fleet={fleet} />
                  <StatusTable rungs={rungs} fleet={fleet} />
                </>
              )}
            </Loaded>
          )
        }
      </Loaded>
    </Page>
  );
}
