import type { ReactNode } from 'react';
import { ApiError } from '../api/client.ts';
import { Notice } from './notice.tsx';
import { Problems } from './problems.tsx';

/** Why something that was asked for did not happen, in the server's words. */
export function Refusal({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  if (error instanceof ApiError && error.problems.length > 0) return <Problems problems={error.problems} />;
  return (
    <Notice tone="bad" title={error.message} isNews>
      {error instanceof ApiError && error.hint}
    </Notice>
  );
}
