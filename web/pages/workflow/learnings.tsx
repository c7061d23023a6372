import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import type { LearningView } from '../../api/types.ts';
import { reveal } from '../../lib/core.ts';
import { to } from '../../lib/links.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Card } from '../../ui/card.tsx';
import { ItemList } from '../../ui/item-list.tsx';
import { Mark } from '../../ui/mark.tsx';
import { NoteField } from '../../ui/note-field.tsx';
import { Time } from '../../ui/time.tsx';

export function Learnings({ workflow }: { workflow: string }): ReactNode {
  const list = useList<LearningView>(path`/api/workflows/${workflow}/learnings`, ({ type }) =>
    type.startsWith('memory.'),
  );
  return (
    <Card title="What its agents have noted for later runs">
      <ItemList list={list} icon="agent" none="No agent has recorded a learning">
        {({ id, text, run, step, agent, recorded_at, in_context, retracted }) => (
          <li key={id} className="padded spread row">
            <div className="lines">
              <span className="written">{reveal(text)}</span>
              <small className="dotted">
                <span>{agent}</span>
                <span>
                  <Link href={to.run(run)} className="underlined">
                    {step}
                  </Link>
                </span>
                <span>
                  <Time at={recorded_at} />
                </span>
                {!in_context && !retracted && <span>too old to be told</span>}
              </small>
            </div>
            {retracted ? (
              <Mark as="badge" status="withdrawn" label="Retracted" />
            ) : (
              <ActionButton
                label="Retract"
                url={path`/api/learnings/${id}/retract`}
                question="Retract this learning?"
                bodyOf={Object.fromEntries}
              >
                <p>No later turn is told it. It stays on record.</p>
                <NoteField name="why" label="Why" isRequired />
              </ActionButton>
            )}
          </li>
        )}
      </ItemList>
    </Card>
  );
}
