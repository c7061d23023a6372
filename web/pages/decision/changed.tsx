import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { path } from '../../api/client.ts';
import { useMayAct } from '../../api/queries.ts';
import type { ShownDecision } from '../../api/types.ts';
import { useAction } from '../../api/use-action.ts';
import { to } from '../../lib/links.ts';
import { Notice } from '../../ui/notice.tsx';
import { Refusal } from '../../ui/refusal.tsx';

export function Changed({ id, change }: { id: string; change: string }): ReactNode {
  const [, navigate] = useLocation();
  const ask = useAction<ShownDecision>(path`/api/decisions/${id}/ask-again`, ({ successor }) => {
    if (successor) navigate(to.decision(successor));
  });
  const button = useMayAct() && (
    <button type="button" className="button primary" disabled={ask.isPending} onClick={() => ask.mutate({})}>
      Review it as it is now
    </button>
  );
  return (
    <>
      <Notice tone="warn" title="The content has changed" action={button} isNews>
        {change} after the question was asked, so what is shown here can no longer be signed.
      </Notice>
      <Refusal error={ask.error} />
    </>
  );
}
