import type { ReactNode } from 'react';
import { path } from '../../api/client.ts';
import { ActionButton } from '../../ui/action-button.tsx';

/** For one workflow, or without one for the fleet. */
export function UpgradeButton({ workflow, isStuck = false }: { workflow?: string; isStuck?: boolean }): ReactNode {
  return (
    <ActionButton
      label={isStuck ? 'Try again' : workflow ? 'Upgrade now' : 'Upgrade all'}
      icon="ladder"
      weight="primary"
      url={workflow ? path`/api/workflows/${workflow}/upgrade` : '/api/upgrades'}
      question={`Upgrade ${workflow ?? 'every workflow'} now?`}
      bodyOf={() => ({ retry: isStuck })}
    >
      <p>
        Each rung runs on a copy, and takes effect only if its checks pass. Every file that it replaces is kept. Drafts
        are {workflow ? 'applied too' : 'left out'}.
      </p>
    </ActionButton>
  );
}
