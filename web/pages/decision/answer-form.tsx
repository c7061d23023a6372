import { type ReactNode, useState } from 'react';
import { path } from '../../api/client.ts';
import { useCanWrite, useSession } from '../../api/queries.ts';
import type { ShownDecision } from '../../api/types.ts';
import { useAction } from '../../api/use-action.ts';
import { reveal } from '../../lib/core.ts';
import { capitalise } from '../../lib/format.ts';
import { ErrorNotice } from '../../ui/feedback/error-notice.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { Card } from '../../ui/layout/card.tsx';
import { optionOf } from './options.ts';

/** No option is preselected, so that an accidental tap or key press cannot approve anything. */
export function AnswerForm({ decision }: { decision: ShownDecision }): ReactNode {
  const { id, status, changed, options } = decision;
  const [choice, setChoice] = useState<string | null>(null);
  const [note, setNote] = useState('');
  const answer = useAction(path`/api/decisions/${id}/answer`, showOutcome);
  const canWrite = useCanWrite();
  const name = useSession().data?.name;
  // A question whose only option needs a note is shown as a reply box, without options.
  const replyOption = options.length === 1 && options[0]?.note_required ? options[0] : undefined;
  const chosen = replyOption ?? optionOf(decision, choice);

  if (status !== 'open' || changed) {
    if (answer.isSuccess || answer.isPending || !(choice || note)) return null;
    return (
      <Notice tone="bad" title="Your answer was not recorded" isAlert>
        {answer.error?.message}
        {note && <blockquote>{note}</blockquote>}
      </Notice>
    );
  }
  return (
    <Card title="Your answer">
      <form
        className="padded stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!answer.isPending) answer.mutate({ option: chosen?.id, note: note.trim() || undefined });
        }}
      >
        {!replyOption && (
          <fieldset className="options" disabled={!canWrite}>
            <legend className="visually-hidden">Options</legend>
            {options.map((option) => (
              <label key={option.id} className="option">
                <input
                  type="radio"
                  name="option"
                  required
                  checked={option === chosen}
                  onChange={() => setChoice(option.id)}
                />
                <span className="lines">
                  <strong>{reveal(option.label)}</strong>
                  <small>
                    {capitalise(option.effect)}
                    {option.note_required && '; needs a note'}
                  </small>
                </span>
              </label>
            ))}
          </fieldset>
        )}
        {canWrite && (
          <>
            <label className="field">
              <span>
                {replyOption ? 'Reply' : 'Note'}{' '}
                <small>{replyOption?.effect ?? (chosen?.note_required ? 'required' : 'optional')}</small>
              </span>
              <textarea
                rows={3}
                required={chosen?.note_required}
                value={note}
                onChange={({ target }) => setNote(target.value)}
              />
            </label>
            <ErrorNotice error={answer.error} />
            <button type="submit" className="button primary large" aria-disabled={answer.isPending}>
              {chosen && !replyOption ? `Answer: ${reveal(chosen.label)}` : 'Answer'}
            </button>
          </>
        )}
        <small>{canWrite ? `The record will name you, ${name}.` : 'This sign-in may only read.'}</small>
      </form>
    </Card>
  );
}

/** The form disappears once it is sent, and the outcome appears at the top of the page, which may be out of view. */
function showOutcome(): void {
  document.querySelector('main')?.focus({ preventScroll: true });
  scrollTo(0, 0);
}
