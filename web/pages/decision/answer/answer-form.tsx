import { type ReactNode, useEffect, useState } from 'react';
import { path } from '../../../api/client.ts';
import { useCanAnswer, useSession } from '../../../api/queries.ts';
import type { ShownDecision } from '../../../api/types.ts';
import { isUnconfirmed, useAction } from '../../../api/use-action.ts';
import { FEATURES } from '../../../features.ts';
import { count, reveal } from '../../../lib/core.ts';
import { ActionError } from '../../../ui/feedback/action-error.tsx';
import { Notice } from '../../../ui/feedback/notice.tsx';
import { Card } from '../../../ui/layout/card.tsx';
import { CommentList } from '../review/comment-list.tsx';
import { GateField, initialEntry, inputsToSend } from './gate-field.tsx';
import { OptionList } from './option-list.tsx';
import { useAnswerKeys } from './use-answer-keys.ts';
import { type Draft, EMPTY_DRAFT, isRecordedIn, writtenComments } from './use-draft.ts';

interface Props {
  decision: ShownDecision;
  /** The person's correction of the editable text. */
  text: string | null;
  draft: Draft;
  onDraft(draft: Draft): void;
}

/** No option is preselected, so that an accidental tap or key press cannot approve anything. */
export function AnswerForm({ decision, text, draft, onDraft }: Props): ReactNode {
  const { id, status, changed, fields, caller_refusal, caller_answered } = decision;
  // Someone who has approved may still say no.
  const options = decision.options.filter(({ accepts }) => !caller_answered || !accepts);
  const [entries, setEntries] = useState(new Map<string, ReturnType<typeof initialEntry>>());
  const entryOf = (field: (typeof fields)[number]): ReturnType<typeof initialEntry> =>
    entries.get(field.name) ?? initialEntry(field);
  const [choice, setChoice] = useState<string | null>(null);
  const { note } = draft;
  const comments = writtenComments(draft);
  const keys = useAnswerKeys();
  const signing = decision.signed ? FEATURES.find((feature) => feature.signing)?.signing : undefined;
  const withSignature = signing && (async (body: object) => ({ ...body, signature: await signing.sign(id, body) }));
  const answer = useAction<unknown, { option: string | undefined; note: string | undefined }>(
    path`/api/decisions/${id}/answer`,
    () => {
      onDraft(EMPTY_DRAFT);
      showOutcome();
    },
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

  // The page may have been reloaded before the reply came, which leaves a draft of an answer that was recorded.
  const isDraftSent = decision.answers.some((given) => given.by.name === name && isRecordedIn(draft, given));
  useEffect(() => {
    if (isDraftSent) onDraft(EMPTY_DRAFT);
  }, [isDraftSent, onDraft]);

  if (status !== 'open' || changed) {
    if (answer.isSuccess || answer.isPending || isOnRecord || isDraftSent) return null;
    if (!(choice || note || text || comments.length > 0)) return null;
    return (
      <Notice tone="bad" title="Your answer was not recorded" isAlert>
        {answer.error?.message}
        {note && <blockquote>{note}</blockquote>}
        <CommentList comments={comments} />
        {text && <blockquote className="pre-wrap">{text}</blockquote>}
      </Notice>
    );
  }
  return (
    <Card title={caller_answered ? 'You have approved this' : 'Your answer'}>
      <form
        {...keys}
        className="padded stack"
        onSubmit={(event) => {
          event.preventDefault();
          const data = chosen?.accepts && { ...inputsToSend(fields, entryOf), text: text ?? undefined };
          const written = comments.length > 0 && { comments: comments.map(({ quote: _, ...comment }) => comment) };
          if (!answer.isPending)
            answer.mutate({ option: chosen?.id, note: note.trim() || undefined, ...written, ...data });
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
        {!replyOption && <OptionList options={options} chosen={chosen} isDisabled={!canAnswer} onChoose={setChoice} />}
        {canAnswer && (
          <>
            <label className="field">
              <span>
                {replyOption ? 'Reply' : 'Note'}{' '}
                <small>{replyOption?.effect ?? (chosen?.note_required ? 'required' : 'optional')}</small>
              </span>
              <textarea
                name="note"
                rows={3}
                required={chosen?.note_required}
                value={note}
                onChange={({ target }) => onDraft({ ...draft, note: target.value })}
              />
            </label>
            {comments.length > 0 && (
              <details className="pending-comments">
                <summary>{count(comments.length, 'comment')} to send</summary>
                <CommentList comments={comments} />
              </details>
            )}
            {!isOnRecord && <ActionError error={answer.error} />}
            <button type="submit" className="button primary large" aria-disabled={answer.isPending}>
              {chosen && !replyOption ? `Answer: ${reveal(chosen.label)}` : 'Answer'}
            </button>
            <small className="shortcuts">
              <kbd>n</kbd> note · <kbd>Ctrl Enter</kbd> send · <kbd>j</kbd> <kbd>k</kbd> next, back
            </small>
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
