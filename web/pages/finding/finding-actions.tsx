import type { ReactNode } from 'react';
import { path } from '../../api/client.ts';
import type { FindingView } from '../../api/types.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { NoteField } from '../../ui/note-field.tsx';

const bodyOf = (form: FormData): object => ({ note: String(form.get('note')).trim() || undefined });

export function FindingActions({ finding: { id, status } }: { finding: FindingView }): ReactNode {
  const base = path`/api/findings/${id}`;
  if (status === 'resolved' || status === 'dismissed') return null;
  return (
    <>
      {status === 'open' && (
        <ActionButton
          label="Acknowledge"
          icon="check"
          url={`${base}/ack`}
          question="Acknowledge this finding?"
          bodyOf={bodyOf}
        >
          <p>It leaves Home and stays unresolved. Pulse goes on watching.</p>
          <NoteField name="note" label="Note" />
        </ActionButton>
      )}
      <ActionButton
        label="Dismiss"
        icon="close"
        weight="danger"
        url={`${base}/dismiss`}
        question="Dismiss this finding?"
        bodyOf={bodyOf}
      >
        <p>This says that it is no fault, for good. What drifted becomes the baseline.</p>
        <NoteField name="note" label="Note" />
      </ActionButton>
    </>
  );
}
