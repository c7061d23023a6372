import type { ReactNode } from 'react';
import { isUnconfirmed } from '../../api/use-action.ts';
import { ErrorNotice } from './error-notice.tsx';
import { Notice } from './notice.tsx';

/** Why an action failed. If no reply came, this does not claim that nothing happened. */
export function ActionError({ error }: { error: Error | null }): ReactNode {
  if (!error || !isUnconfirmed(error)) return <ErrorNotice error={error} />;
  return (
    <Notice tone="warn" title="The server has not confirmed this" isAlert>
      {error.message} It may have taken effect. You can send it again, and it will count only once.
    </Notice>
  );
}
