import type { Actor } from '../../core/access/actor.ts';
import {
  type Content,
  contentOf,
  type Decision,
  isShownMasked,
  loopItemOf,
  maskingNoteOf,
  nameOf,
  renewalOf,
  timerOf,
} from '../../core/decisions/decision.ts';
import { isoTime } from '../../core/time/clock.ts';

export interface ReviewView {
  type: Content['type'];
  /** A step's id, or a path from the project. */
  name: string;
  hash: string;
  author: string | null;
  /** A secret is masked in what is shown of it. `hash` is of the real bytes. */
  masked: boolean;
}

/** A decision as `--json` prints it. Fields may be added, and never removed. */
export interface DecisionView {
  id: string;
  kind: Decision['kind'];
  workflow: string;
  run: string | null;
  step: string | null;
  path: string | null;
  item: string | null;
  status: Decision['status'];
  message: string;
  /** A secret is masked in the message or the item. */
  masked: boolean;
  /** Tells the reviewer what is shown masked, if anything is. */
  masking_note: string | null;
  options: { id: string; label: string; effect: string; note_required: boolean; consents: boolean }[];
  answer_by: Decision['answerBy'];
  reviews: ReviewView[];
  /** Why a gate that was passed is asked again. */
  asked_again: string | null;
  opened_at: string;
  deadline: string | null;
  /** What the timer will choose. */
  default: string | null;
  presented: boolean;
  presented_to: (Actor & { at: string })[];
  option: string | null;
  note: string | null;
  decided_at: string | null;
  decided_by: Actor | null;
  withdrawn: string | null;
}

export function decisionView(decision: Decision): DecisionView {
  const { id, kind, workflow, run, step, path, status, message, answer, presentations } = decision;
  return {
    id,
    kind,
    workflow,
    run,
    step,
    path,
    item: loopItemOf(decision) ?? null,
    status,
    message,
    masked: decision.masked === true,
    masking_note: maskingNoteOf(decision),
    options: decision.options.map(({ needsNote = false, consents = false, ...option }) => ({
      ...option,
      note_required: needsNote,
      consents,
    })),
    answer_by: decision.answerBy,
    reviews: contentOf(decision).map(reviewView),
    asked_again: renewalOf(decision)?.reason ?? null,
    opened_at: isoTime(decision.openedAt),
    deadline: isoTime(decision.deadline),
    default: timerOf(decision)?.option ?? null,
    presented: presentations.length > 0,
    presented_to: presentations.map(({ at, to }) => ({ ...to, at: isoTime(at) })),
    option: answer?.option ?? null,
    note: answer?.note ?? null,
    decided_at: isoTime(answer?.at),
    decided_by: answer?.by ?? null,
    withdrawn: decision.withdrawal?.reason ?? null,
  };
}

export function reviewView(content: Content): ReviewView {
  const { type, hash } = content;
  const author = content.type === 'step' ? (content.author ?? null) : null;
  return { type, hash, name: nameOf(content), author, masked: isShownMasked(content) };
}
