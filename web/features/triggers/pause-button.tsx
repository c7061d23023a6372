import type { ReactNode } from 'react';
import { path } from '../../api/client.ts';
import { ActionButton } from '../../ui/controls/action-button.tsx';

/** Acts on one workflow, or on the whole fleet if `workflow` is not given. */
export function PauseButton({ workflow, isPaused }: { workflow?: string; isPaused: boolean }): ReactNode {
  const verb = isPaused ? 'Unpause' : 'Pause';
  return (
    <ActionButton
      label={workflow ? verb : `${verb} triggers`}
      icon={isPaused ? 'play' : 'pause'}
      url={(workflow ? path`/api/workflows/${workflow}/` : '/api/') + verb.toLowerCase()}
      question={`${verb} the triggers of ${workflow ?? 'the fleet'}?`}
    >
      <p>
        {isPaused
          ? 'Schedules fire again from their next slot, and new events start runs.'
          : 'No schedule or event starts a run until you unpause. Events are kept, and can be run later. Runs that have begun go on, and others can still be started.'}
      </p>
    </ActionButton>
  );
}
