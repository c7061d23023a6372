import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { RunView } from '../../api/types.ts';
import { Notice } from '../../ui/feedback/notice.tsx';
import { Card } from '../../ui/layout/card.tsx';
import { upgradesLink } from './links.ts';
import { UpgradeStatus } from './status.tsx';

export function OldContractNotice({ run }: { run: RunView }): ReactNode {
  if (!run.on_old_contract) return null;
  return <Notice tone="warn" icon="ladder" title="It ran on its old contract, because an upgrade is stuck" />;
}

export function UpgradesBeforeRun({ run: { upgrades } }: { run: RunView }): ReactNode {
  if (upgrades.length === 0) return null;
  return (
    <Card title="Upgrades before it" isPadded>
      {upgrades.map(({ workflow, from, to, result, attempt }, index) => (
        <p key={index} className="spread">
          <Link href={upgradesLink(workflow, attempt)}>
            {workflow}: {from} → {to ?? 'none'}
          </Link>
          <UpgradeStatus status={result} />
        </p>
      ))}
    </Card>
  );
}
