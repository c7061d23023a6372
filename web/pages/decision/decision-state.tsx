import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ShownDecision } from '../../api/types.ts';
import { describeActor, reveal } from '../../lib/core.ts';
import { formatMoment } from '../../lib/format.ts';
import { to } from '../../lib/links.ts';
import { Notice } from '../../ui/notice.tsx';
import { Changed } from './changed.tsx';
import { Countdown } from './countdown.tsx';
import { Onward } from './onward.tsx';
import { optionOf } from './options.ts';

/** Whatever bears on answering: that it is too late, that the content has moved, or that a timer runs. */
export function DecisionState({ decision }: { decision: ShownDecision }): ReactNode {
  const { option, note, decided_by, decided_at, withdrawn, successor, changed, asked_again } = decision;
  if (decided_by && decided_at)
    return (
      <Notice
        tone="info"
        icon={decided_by.kind === 'timer' ? 'clock' : 'checkpoint'}
        title={`“${optionOf(decision, option)?.label ?? option}” was chosen by ${describeActor(decided_by)}`}
        action={<Onward decision={decision} />}
        isNews
      >
        {formatMoment(decided_at)}
        {note && <blockquote>{reveal(note)}</blockquote>}
      </Notice>
    );
  if (withdrawn !== null)
    return (
      <Notice
        tone="warn"
        title="This question was withdrawn"
        action={
          successor ? (
            <Link href={to.decision(successor)} className="button primary">
              See the new question
            </Link>
          ) : (
            <Onward decision={decision} />
          )
        }
        isNews
      >
        {withdrawn}
      </Notice>
    );
  if (changed) return <Changed id={decision.id} change={changed} />;
  return (
    <>
      {asked_again && (
        <Notice tone="info" title="This is asked again">
          {asked_again}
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
