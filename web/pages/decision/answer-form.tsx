import { type ReactNode, useState } from 'react';
import { path } from '../../api/client.ts';
import { useMayAct, useSession } from '../../api/queries.ts';
import type { ShownDecision } from '../../api/types.ts';
import { useAction } from '../../api/use-action.ts';
import { reveal } from '../../lib/core.ts';
import { capitalise } from '../../lib/format.ts';
import { Card } from '../../ui/card.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Refusal } from '../../ui/refusal.tsx';
import { optionOf } from './options.ts';

/** No option is chosen beforehand, so that no slip of a thumb or a key signs anything. */
export function AnswerForm({ decision }: { decision: ShownDecision }): ReactNode {
  const { id, status, changed, options } = decision;
  const [choice, setChoice] = useState<string | null>(null);
  const [note, setNote] = useState('');
  const answer = useAction(path`/api/decisions/${id}/answer`, showOutcome);
  const mayAct = useMayAct();
  const name = useSession().data?.name;
  // A question that can only be answered in words leaves nothing to choose.
  const inWords = options.length === 1 && options[0]?.note_required ? options[0] : undefined;
  const chosen = inWords ?? optionOf(decision, choice);

  if (status !== 'open' || changed) {
    if (answer.isSuccess || answer.isPending || !(choice || note)) return null;
    return (
      <Notice tone="bad" title="Your answer was not recorded" isNews>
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
        {!inWords && (
          <fieldset className="options" disabled={!mayAct}>
            <legend className="unseen">Options</legend>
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
        {mayAct && (
          <>
            <label className="field">
              <span>
                {inWords ? 'Reply' : 'Note'}{' '}
                <small>{inWords?.effect ?? (chosen?.note_required ? 'required' : 'optional')}</small>
              </span>
              <textarea
                rows={3}
                required={chosen?.note_required}
                value={note}
                onChange={({ target }) => setNote(target.value)}
              />
            </label>
            <Refusal error={answer.error} />
            <button type="submit" className="button primary large" aria-disabled={answer.isPending}>
              {chosen && !inWords ? `Answer: ${reveal(chosen.label)}` : 'Answer'}
            </button>
          </>
        )}
        <small>{mayAct ? `The record will name you, ${name}.` : 'This sign-in may only read.'}</small>
      </form>
    </Card>
  );
}

/** The form goes once it is sent, and what takes its place is at the top, which may be far out of sight. */
function showOutcome(): void {
  document.querySelector('main')?.focus({ preventScroll: true });
  scrollTo(0, 0);
}
