import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ShownDecision } from '../../api/types.ts';
import { describeActor, reveal } from '../../lib/core.ts';
import { formatMoment } from '../../lib/format.ts';
import { links } from '../../lib/links.ts';
import { Notice } from '../../ui/feedback/notice.tsx';
import { LinkedText } from '../../ui/text/linked-text.tsx';
import { ContentChanged } from './content-changed.tsx';
import { Countdown } from './countdown.tsx';
import { optionOf } from './options.ts';
import { ResultLink } from './result-link.tsx';
import { CommentList } from './review/comment-list.tsx';

/** The notices above a decision: that it is closed, that its content has changed, or that a timer is running. */
export function DecisionState({ decision }: { decision: ShownDecision }): ReactNode {
  const { option, note, decided_by, decided_at, withdrawn, successor, changed, asked_again } = decision;
  if (decided_by && decided_at)
    return (
      <Notice
        tone="info"
        icon={decided_by.kind === 'timer' ? 'clock' : 'checkpoint'}
        title={`“${optionOf(decision, option)?.label ?? option}” was chosen by ${describeActor(decided_by)}`}
        action={<ResultLink decision={decision} />}
        isAlert
      >
        {formatMoment(decided_at)}
        {note && <blockquote>{reveal(note)}</blockquote>}
        <CommentList comments={decision.comments} />
      </Notice>
    );
  if (withdrawn !== null)
    return (
      <Notice
        tone="warn"
        title="This question was withdrawn"
        action={
          successor ? (
            <Link href={links.decision(successor)} className="button primary">
              See the new question
            </Link>
          ) : (
            <ResultLink decision={decision} />
          )
        }
        isAlert
      >
        <LinkedText text={withdrawn} />
      </Notice>
    );
  if (changed) return <ContentChanged id={decision.id} change={changed} />;
  return (
    <>
      {decision.progress && <Notice tone="info" title={decision.progress} />}
      {asked_again && (
        <Notice tone="info" title="This is asked again">
          <LinkedText text={asked_again} />
        </Notice>
      )}
      {decision.masking_note && (
        <Notice tone="warn" title="Part of this is masked">
          {reveal(decision.masking_note)}
        </Notice>
      )}
      <Countdown decision={decision} as="notice" />
    </>
  );
}
