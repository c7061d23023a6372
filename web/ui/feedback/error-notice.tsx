import type { ReactNode } from 'react';
import { ApiError } from '../../api/client.ts';
import { LinkedText } from '../text/linked-text.tsx';
import { Notice } from './notice.tsx';
import { Problems } from './problems.tsx';

/** Shows why a request failed, with the server's own message and hint. */
export function ErrorNotice({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  if (error instanceof ApiError && error.problems.length > 0) return <Problems problems={error.problems} />;
  return (
    <Notice tone="bad" title={<LinkedText text={error.message} />} isAlert>
      {error instanceof ApiError && error.hint}
    </Notice>
  );
}
