import type { ReactNode } from 'react';
import type { ShownDecision } from '../../api/types.ts';
import { describeActor, describeValue, reveal } from '../../lib/core.ts';
import { Card } from '../../ui/layout/card.tsx';
import { Facts } from '../../ui/layout/facts.tsx';
import { Time } from '../../ui/text/time.tsx';
import { CommentList } from './review/comment-list.tsx';

/** Each answer so far, with the values and the correction that they approve. */
export function Answers({ decision: { answers, inputs, approvals, draft } }: { decision: ShownDecision }): ReactNode {
  const values = Object.entries(inputs ?? answers[0]?.inputs ?? {});
  return (
    <>
      {draft?.corrected && (
        <Card
          title={`${draft.name}, as ${draft.corrected_by} corrected it`}
          aside={<small>An approval is of this version</small>}
        >
          <p className="padded pre-wrap">{reveal(draft.corrected)}</p>
        </Card>
      )}
      {values.length > 0 && (
        <Card title="Values" isPadded>
          <Facts of={Object.fromEntries(values.map(([name, value]) => [name, reveal(describeValue(value))]))} />
        </Card>
      )}
      {approvals > 1 && answers.length > 0 && (
        <Card title="Answers">
          <div className="padded stack">
            {answers.map(({ option, by, at, note, comments }, index) => (
              <div key={index}>
                <b>{option}</b> by {describeActor(by)}, <Time at={at} />
                {note && <blockquote>{reveal(note)}</blockquote>}
                <CommentList comments={comments} />
              </div>
            ))}
          </div>
        </Card>
      )}
    </>
  );
}
