import type { ReactNode } from 'react';
import { ApiError } from '../api/client.ts';
import { Notice } from './notice.tsx';

/** Why something that was asked for did not happen, in the server's words. */
export function Refusal({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  return (
    <Notice tone="bad" title={error.message} isNews>
      {error instanceof ApiError && error.hint}
    </Notice>
  );
}
