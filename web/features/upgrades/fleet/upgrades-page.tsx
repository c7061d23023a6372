import type { ReactNode } from 'react';
import { useGet } from '../../../api/queries.ts';
import { Empty } from '../../../ui/empty.tsx';
import { Loaded } from '../../../ui/loaded.tsx';
import { Page } from '../../../ui/page.tsx';
import { useStandings } from '../queries.ts';
import type { RungView } from '../types.ts';
import { UpgradeButton } from '../upgrade-button.tsx';
import { Ladder } from './ladder.tsx';
import { Standings } from './status-table.tsx';

export function UpgradesPage(): ReactNode {
  const ladder = useGet<RungView[]>('/api/ladder', () => false);
  const standings = useStandings();
  const isOwed = standings.data?.some(({ status }) => status === 'owes' || status === 'unverified');
  return (
    <Page
      title="Upgrades"
      summary="The contract ladder, and where each workflow stands on it."
      actions={isOwed && <UpgradeButton />}
    >
      <Loaded query={ladder}>
        {(rungs) =>
          rungs.length === 0 ? (
            <div className="card">
              <Empty icon="ladder" title="This project has no ladder">
                <p>
                  Each file in <code>upgrades/</code> is a rung that takes workflows from one contract to the next.
                </p>
              </Empty>
            </div>
          ) : (
            <Loaded query={standings}>
              {(fleet) => (
                <>
                  <Ladder rungs={rungs} fleet={fleet} />
                  <Standings rungs={rungs} fleet={fleet} />
                </>
              )}
            </Loaded>
          )
        }
      </Loaded>
    </Page>
  );
}
