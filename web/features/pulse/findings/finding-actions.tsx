import type { ReactNode } from 'react';
import { path } from '../../../api/client.ts';
import { ActionButton } from '../../../ui/controls/action-button.tsx';
import { NoteField } from '../../../ui/controls/note-field.tsx';
import type { FindingView } from '../types.ts';

/** A field that is left empty is not sent. */
const bodyOf = (form: FormData): object => Object.fromEntries([...form].filter(([, text]) => String(text).trim()));

export function FindingActions({ finding: { id, status, step } }: { finding: FindingView }): ReactNode {
  const base = path`/api/findings/${id}`;
  if (status === 'resolved') return null;
  if (status === 'dismissed') {
    return (
      <ActionButton
        label="Undo dismissal"
        url={`${base}/undismiss`}
        question="Open this finding again?"
        bodyOf={bodyOf}
      >
        <p>The next run is compared with the baseline from before the dismissal.</p>
        <NoteField name="note" label="Note" />
      </ActionButton>
    );
  }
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
        variant="danger"
        url={`${base}/dismiss`}
        question="Dismiss this finding?"
        bodyOf={bodyOf}
      >
        <p>This says that what was seen is no fault. A different fault in the same place opens it again.</p>
        <NoteField name="note" label="Note" />
      </ActionButton>
      {step && status !== 'awaiting_run' && (
        <ActionButton
          label="Repair"
          icon="tool"
          variant="primary"
          url={`${base}/repairs`}
          question="Have an agent repair this?"
          bodyOf={bodyOf}
        >
          <p>
            An agent mends the step's script in a copy, and the engine tries it. Nothing goes live until you approve the
            change.
          </p>
          <NoteField name="note" label="Guidance for the agent" />
          <label className="field">
            <span>
              Agent <small>optional</small>
            </span>
            <input name="agent" placeholder="default" />
          </label>
        </ActionButton>
      )}
    </>
  );
}
