import { type ReactNode, useState } from 'react';
import { path } from '../../api/client.ts';
import { useCanAnswer, useSession } from '../../api/queries.ts';
import type { ShownDecision } from '../../api/types.ts';
import { isUnconfirmed, useAction } from '../../api/use-action.ts';
import { FEATURES } from '../../features.ts';
import { reveal } from '../../lib/core.ts';
import { capitalise } from '../../lib/format.ts';
import { ActionError } from '../../ui/feedback/action-error.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { Card } from '../../ui/layout/card.tsx';
import { GateField, initialEntry, readEntry } from './gate-field.tsx';

/** No option is preselected, so that an accidental tap or key press cannot approve anything. */
export function AnswerForm({ decision, text }: { decision: ShownDecision; text: string | null }): ReactNode {
  const { id, status, changed, fields, caller_refusal, caller_answered } = decision;
  // Someone who has approved may still say no.
  const options = decision.options.filter(({ accepts }) => !caller_answered || !accepts);
  const [entries, setEntries] = useState(new Map<string, ReturnType<typeof initialEntry>>());
  const entryOf = (field: (typeof fields)[number]): ReturnType<typeof initialEntry> =>
    entries.get(field.name) ?? initialEntry(field);
  const [choice, setChoice] = useState<string | null>(null);
  const [note, setNote] = useState('');
  const signing = decision.signed ? FEATURES.find((feature) => feature.signing)?.signing : undefined;
  const withSignature = signing && (async (body: object) => ({ ...body, signature: await signing.sign(id, body) }));
  const answer = useAction<unknown, { option: string | undefined; note: string | undefined }>(
    path`/api/decisions/${id}/answer`,
    showOutcome,
    withSignature,
  );
  const canAnswer = useCanAnswer() && !caller_refusal;
  const name = useSession().data?.name;
  // A question whose only option needs a note is shown as a reply box, without options.
  const replyOption = options.length === 1 && options[0]?.note_required ? options[0] : undefined;
  const chosen = replyOption ?? options.find((option) => option.id === choice);

  // The server's record counts, and not the reply, which may have been lost on its way here.
  const isOnRecord = decision.answers.some(
    (given) =>
      given.by.name === name &&
      given.option === answer.variables?.option &&
      (isUnconfirmed(answer.error) || (given.note ?? undefined) === answer.variables.note),
  );

  if (status !== 'open' || changed) {
    if (answer.isSuccess || answer.isPending || isOnRecord || !(choice || note || text)) return null;
    return (
      <Notice tone="bad" title="Your answer was not recorded" isAlert>
        {answer.error?.message}
        {note && <blockquote>{note}</blockquote>}
        {text && <blockquote className="pre-wrap">{text}</blockquote>}
      </Notice>
    );
  }
  return (
    <Card title={caller_answered ? 'You have approved this' : 'Your answer'}>
      <form
        className="padded stack"
        onSubmit={(event) => {
          event.preventDefault();
          const inputs = Object.fromEntries(fields.map((field) => [field.name, readEntry(field, entryOf(field))]));
          const data = chosen?.accepts && { inputs, text: text ?? undefined };
          if (!answer.isPending) answer.mutate({ option: chosen?.id, note: note.trim() || undefined, ...data });
        }}
      >
        {canAnswer && signing && <signing.Notice />}
        {canAnswer &&
          !caller_answered &&
          fields.map((field) => (
            <GateField
              key={field.name}
              field={field}
              entry={entryOf(field)}
              onChange={(entry) => setEntries(new Map(entries).set(field.name, entry))}
            />
          ))}
        {!replyOption && (
          <fieldset className="options" disabled={!canAnswer}>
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
        {canAnswer && (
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
            {!isOnRecord && <ActionError error={answer.error} />}
            <button type="submit" className="button primary large" aria-disabled={answer.isPending}>
              {chosen && !replyOption ? `Answer: ${reveal(chosen.label)}` : 'Answer'}
            </button>
          </>
        )}
        <small>
          {canAnswer ? `The record will name you, ${name}.` : (caller_refusal ?? 'This sign-in may only read.')}
        </small>
      </form>
    </Card>
  );
}

/** The form disappears once it is sent, and the outcome appears at the top of the page, which may be out of view. */
function showOutcome(): void {
  document.querySelector('main')?.focus({ preventScroll: true });
  scrollTo(0, 0);
}
