import type { ReactNode } from 'react';
import { useState } from 'react';
import { useCanAnswer, usePresentedDecision } from '../../api/queries.ts';
import { reveal } from '../../lib/core.ts';
import { links } from '../../lib/links.ts';
import { Loaded } from '../../ui/feedback/loaded.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { Paged } from '../../ui/lists/paged.tsx';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';
import { LinkedText } from '../../ui/text/linked-text.tsx';
import { AnswerForm } from './answer-form.tsx';
import { Answers } from './answers.tsx';
import { DecisionFacts } from './decision-facts.tsx';
import { DecisionState } from './decision-state.tsx';
import { DraftEditor } from './draft-editor.tsx';
import { kindOf } from './kinds.ts';
import { Review } from './review.tsx';

const MAX_TITLE_LENGTH = 160;

export function DecisionPage({ id }: { id: string }): ReactNode {
  const [edit, setEdit] = useState<{ id: string; text: string | null }>();
  const text = edit?.id === id ? edit.text : null;
  const canAnswer = useCanAnswer();
  return (
    <Loaded query={usePresentedDecision(id)}>
      {(decision) => {
        const { workflow, message, status, content, draft, answers, caller_refusal, caller_answered } = decision;
        const isEditable =
          canAnswer &&
          !caller_refusal &&
          !caller_answered &&
          status === 'open' &&
          (answers.length === 0 || text !== null);
        const [first = '', ...rest] = reveal(message.trim()).split('\n');
        const title = first.length > MAX_TITLE_LENGTH ? kindOf(decision).label : first;
        const more = (title === first ? rest : [first, ...rest]).join('\n').trim();
        const form = <AnswerForm decision={decision} text={text} />;
        return (
          <Page
            title={title}
            breadcrumbs={[
              ['Decisions', '/decisions'],
              [workflow, links.workflow(workflow)],
            ]}
            badge={<StatusIndicator as="badge" status={status} />}
          >
            <DecisionState decision={decision} />
            <div className="split">
              <div className="stack">
                {more && (
                  <p className="card padded pre-wrap">
                    <LinkedText text={more} />
                  </p>
                )}
                <Paged items={content} pageSize={20}>
                  {(shown) => shown.map((_, index) => <Review key={index} decision={decision} index={index} />)}
                </Paged>
                {draft && isEditable && (
                  <DraftEditor draft={draft} text={text} onChange={(changed) => setEdit({ id, text: changed })} />
                )}
                <Answers decision={decision} />
                {content.length === 0 && form}
              </div>
              <div className="stack side">
                {content.length > 0 && form}
                <DecisionFacts decision={decision} />
              </div>
            </div>
          </Page>
        );
      }}
    </Loaded>
  );
}
