import type { ReactNode } from 'react';
import type { ShownDecision } from '../../../api/types.ts';
import { useShortcuts } from '../../../lib/use-shortcuts.ts';
import { useNext } from './use-next.ts';

/** Leads from a decision to the next one that waits for the reader. It never answers anything. */
export function NextButton({ decision: { id, status, caller_answered } }: { decision: ShownDecision }): ReactNode {
  const { others, next, previous } = useNext(id);
  useShortcuts({ j: next, k: previous });
  const isDone = status !== 'open' || caller_answered;
  if (others === undefined) return null;
  if (!next) return isDone && <small role="status">Nothing else waits for your answer</small>;
  return (
    <>
      <small>{others} more waiting</small>
      <button type="button" className={isDone ? 'button primary' : 'button'} aria-keyshortcuts="j" onClick={next}>
        {isDone ? 'Next decision' : 'Skip'}
        <kbd data-key="j" />
      </button>
    </>
  );
}

export function StartReviewing(): ReactNode {
  const { next } = useNext();
  useShortcuts({ j: next });
  return (
    next && (
      <button type="button" className="button small" aria-keyshortcuts="j" onClick={next}>
        Review, most urgent first
        <kbd data-key="j" />
      </button>
    )
  );
}
