import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import type { LearningView } from '../../api/types.ts';
import { reveal } from '../../lib/core.ts';
import { links } from '../../lib/links.ts';
import { ActionButton } from '../../ui/controls/action-button.tsx';
import { NoteField } from '../../ui/controls/note-field.tsx';
import { Card } from '../../ui/layout/card.tsx';
import { ItemList } from '../../ui/lists/item-list.tsx';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';
import { Time } from '../../ui/text/time.tsx';

export function Learnings({ workflow }: { workflow: string }): ReactNode {
  const list = useList<LearningView>(path`/api/workflows/${workflow}/learnings`, ({ type }) =>
    type.startsWith('memory.'),
  );
  return (
    <Card title="What its agents have noted for later runs">
      <ItemList list={list} icon="agent" emptyText="No agent has recorded a learning">
        {({ id, text, run, step, agent, recorded_at, in_context, retracted }) => (
          <li key={id} className="padded spread row">
            <div className="lines">
              <span className="pre-wrap">{reveal(text)}</span>
              <small className="dotted">
                <span>{agent}</span>
                <span>
                  <Link href={links.run(run)} className="underlined">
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
              <StatusIndicator as="badge" status="withdrawn" label="Retracted" />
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
