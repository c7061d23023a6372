import type { ReactNode } from 'react';
import type { ShownDecision } from '../../../api/types.ts';
import { Card } from '../../../ui/layout/card.tsx';

interface Props {
  draft: NonNullable<ShownDecision['draft']>;
  /** Null until the person starts to correct it. */
  text: string | null;
  onChange(text: string | null): void;
}

export function DraftEditor({ draft, text, onChange }: Props): ReactNode {
  const toggle = (
    <button type="button" className="button" onClick={() => onChange(text === null ? draft.original : null)}>
      {text === null ? 'Correct it' : 'Discard my version'}
    </button>
  );
  return (
    <Card title={`Your version of ${draft.name}`} aside={toggle}>
      {text !== null && (
        <label className="field padded">
          <small>Your approval is of this text, and later steps get it. The original is kept.</small>
          <textarea name="text" rows={14} value={text} onChange={({ target }) => onChange(target.value)} />
        </label>
      )}
    </Card>
  );
}
