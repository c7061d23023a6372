import type { ReactNode } from 'react';
import { useRef, useState } from 'react';
import { useCanAnswer, usePresentedDecision } from '../../api/queries.ts';
import type { LineComment, ShownDecision } from '../../api/types.ts';
import { FEATURES } from '../../features.ts';
import { reveal } from '../../lib/core.ts';
import { links } from '../../lib/links.ts';
import { Loaded } from '../../ui/feedback/loaded.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';
import { LinkedText } from '../../ui/text/linked-text.tsx';
import { AnswerForm } from './answer/answer-form.tsx';
import { DraftEditor } from './answer/draft-editor.tsx';
import { useDraft } from './answer/use-draft.ts';
import { Answers } from './answers.tsx';
import { DecisionFacts } from './decision-facts.tsx';
import { DecisionState } from './decision-state.tsx';
import { NextButton } from './inbox/next-button.tsx';
import { kindOf } from './kinds.ts';
import { ContentChecks } from './review/content-checks.tsx';
import { EarlierRounds } from './review/earlier-rounds.tsx';
import { Review } from './review/review.tsx';

const MAX_TITLE_LENGTH = 160;

export function DecisionPage({ id }: { id: string }): ReactNode {
  // The key drops the chosen option with the page, so that it can never be sent for the next decision.
  return <Loaded query={usePresentedDecision(id)}>{(shown) => <Decision key={shown.id} decision={shown} />}</Loaded>;
}

function Decision({ decision }: { decision: ShownDecision }): ReactNode {
  const { id, workflow, run, path, message, status, changed, content, answers } = decision;
  const [text, setText] = useState<string | null>(null);
  const side = useRef<HTMLDivElement>(null);
  const [draft, setDraft] = useDraft(id);
  const mayAnswer = useCanAnswer() && !decision.caller_refusal && status === 'open';
  const isEditable = mayAnswer && !decision.caller_answered && (answers.length === 0 || text !== null);
  const comments = status === 'open' ? draft.comments : answers.flatMap((answer) => answer.comments);
  const onComments = mayAnswer && !changed ? (all: LineComment[]) => setDraft({ ...draft, comments: all }) : undefined;

  const [first = '', ...rest] = reveal(message.trim()).split('\n');
  const title = first.length > MAX_TITLE_LENGTH ? kindOf(decision).label : first;
  const more = (title === first ? rest : [first, ...rest]).join('\n').trim();
  const form = <AnswerForm decision={decision} text={text} draft={draft} onDraft={setDraft} />;
  return (
    <Page
      title={title}
      breadcrumbs={[
        ['Decisions', '/decisions'],
        [workflow, links.workflow(workflow)],
      ]}
      badge={<StatusIndicator as="badge" status={status} />}
      actions={
        <>
          <NextButton decision={decision} />
          {mayAnswer && content.length > 0 && (
            <button type="button" className="button to-answer" onClick={() => side.current?.scrollIntoView()}>
              Go to the options
            </button>
          )}
        </>
      }
    >
      <DecisionState decision={decision} />
      <div className="split">
        <div className="stack">
          {more && (
            <p className="card padded pre-wrap">
              <LinkedText text={more} />
            </p>
          )}
          <EarlierRounds decision={decision} />
          {content.map((_, item) => (
            <Review key={item} decision={decision} item={item} comments={comments} onComments={onComments} />
          ))}
          {decision.draft && isEditable && <DraftEditor draft={decision.draft} text={text} onChange={setText} />}
          <Answers decision={decision} />
          {content.length === 0 && form}
        </div>
        <div className="stack side decision-side" ref={side}>
          <ContentChecks decision={decision} />
          {run &&
            path &&
            FEATURES.map(({ decision: slots }, index) => slots?.Aside && <slots.Aside key={index} run={run} />)}
          {content.length > 0 && form}
          <DecisionFacts decision={decision} />
        </div>
      </div>
    </Page>
  );
}
