import type { ReactNode } from 'react';
import { path } from '../../api/client.ts';
import { ActionButton } from '../../ui/controls/action-button.tsx';

/** Acts on one workflow, or on the whole fleet if `workflow` is not given. */
export function UpgradeButton({ workflow, isStuck = false }: { workflow?: string; isStuck?: boolean }): ReactNode {
  return (
    <ActionButton
      label={isStuck ? 'Try again' : workflow ? 'Upgrade now' : 'Upgrade all'}
      icon="ladder"
      variant="primary"
      url={workflow ? path`/api/workflows/${workflow}/upgrade` : '/api/upgrades'}
      question={`Upgrade ${workflow ?? 'every workflow'} now?`}
      bodyOf={() => ({ retry: isStuck })}
    >
      <p>
        Each rung runs on a copy, and takes effect only if its checks pass. Every file that it replaces is saved. Drafts
        are {workflow ? 'applied too' : 'left out'}.
      </p>
    </ActionButton>
  );
}
