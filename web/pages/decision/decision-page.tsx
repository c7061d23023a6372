import type { ReactNode } from 'react';
import { usePresented } from '../../api/queries.ts';
import { reveal } from '../../lib/core.ts';
import { to } from '../../lib/links.ts';
import { Capped } from '../../ui/capped.tsx';
import { LinkedText } from '../../ui/linked-text.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Mark } from '../../ui/mark.tsx';
import { Page } from '../../ui/page.tsx';
import { AnswerForm } from './answer-form.tsx';
import { DecisionFacts } from './decision-facts.tsx';
import { DecisionState } from './decision-state.tsx';
import { kindOf } from './kinds.ts';
import { Review } from './review.tsx';

const LONGEST_TITLE = 160;

export function DecisionPage({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={usePresented(id)}>
      {(decision) => {
        const { workflow, message, status, content } = decision;
        const [first = '', ...rest] = reveal(message.trim()).split('\n');
        const title = first.length > LONGEST_TITLE ? kindOf(decision).label : first;
        const more = (title === first ? rest : [first, ...rest]).join('\n').trim();
        const form = <AnswerForm decision={decision} />;
        return (
          <Page
            title={title}
            trail={[
              ['Decisions', '/decisions'],
              [workflow, to.workflow(workflow)],
            ]}
            badge={<Mark as="badge" status={status} />}
          >
            <DecisionState decision={decision} />
            <div className="split">
              <div className="stack">
                {more && (
                  <p className="card padded written">
                    <LinkedText text={more} />
                  </p>
                )}
                <Capped items={content} step={20}>
                  {(shown) => shown.map((_, index) => <Review key={index} decision={decision} index={index} />)}
                </Capped>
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
