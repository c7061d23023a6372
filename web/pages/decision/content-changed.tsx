import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { path } from '../../api/client.ts';
import { useCanAnswer } from '../../api/queries.ts';
import type { ShownDecision } from '../../api/types.ts';
import { useAction } from '../../api/use-action.ts';
import { links } from '../../lib/links.ts';
import { ActionError } from '../../ui/feedback/action-error.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';

export function ContentChanged({ id, change }: { id: string; change: string }): ReactNode {
  const [, navigate] = useLocation();
  const ask = useAction<ShownDecision>(path`/api/decisions/${id}/ask-again`, ({ successor }) => {
    if (successor) navigate(links.decision(successor));
  });
  const button = useCanAnswer() && (
    <button type="button" className="button primary" disabled={ask.isPending} onClick={() => ask.mutate({})}>
      Review it as it is now
    </button>
  );
  return (
    <>
      <Notice tone="warn" title="The content has changed" action={button} isAlert>
        {change} after the question was asked, so what is shown here can no longer be signed.
      </Notice>
      <ActionError error={ask.error} />
    </>
  );
}
