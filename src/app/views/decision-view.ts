import type { Actor } from '../../core/access/actor.ts';
import { needsSignature } from '../../core/decisions/answer-terms.ts';
import type { Answer } from '../../core/decisions/answers.ts';
import { answersOf, decidedValues, fieldsOf, firstApproval } from '../../core/decisions/answers.ts';
import {
  approvalRulesOf,
  awaitedApprovers,
  describeProgress,
  whyTooFewApprovers,
} from '../../core/decisions/approvers.ts';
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
import { spellingsAsText } from '../../core/decisions/form/choices.ts';
import type { Field } from '../../core/decisions/form/field.ts';
import type { Json, JsonObject } from '../../core/json/json.ts';
import type { LineComment } from '../../core/review/comments.ts';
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

export interface FieldView {
  name: string;
  type: Field['type'];
  description: string | null;
  required: boolean;
  default: Json;
  choices: Json[] | null;
  /** What a form starts with: the value of the first approval, or else the default. */
  value: Json;
}

export interface AnswerView {
  option: string;
  note: string | null;
  comments: LineComment[];
  at: string;
  by: Actor;
  inputs: JsonObject | null;
  /** The hashes of the reviewed output before and after the correction that the answer approves. */
  correction: { original_hash: string; hash: string } | null;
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
  options: { id: string; label: string; effect: string; note_required: boolean; consents: boolean; accepts: boolean }[];
  answer_by: Decision['answerBy'];
  /** The people who may answer, with groups expanded. Null if any person may. */
  approvers: string[] | null;
  /** How many different people must approve. */
  approvals: number;
  /** Each answer needs a passkey. */
  signed: boolean;
  /** The named approvers who can still answer. */
  waiting_for: string[] | null;
  /** What an open decision still needs, in words. Null if any one person's answer will do. */
  progress: string | null;
  /** `prevent_self_review` leaves too few approvers, so it can never be approved. `progress` gives the way out. */
  too_few_approvers: boolean;
  /** The inputs that an answer fills in. */
  fields: FieldView[];
  /** Every answer so far, oldest first. */
  answers: AnswerView[];
  /** The values that it was decided with. */
  inputs: JsonObject | null;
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
  comments: LineComment[];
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
    options: decision.options.map(({ needsNote = false, consents = false, accepts = false, ...option }) => ({
      ...option,
      note_required: needsNote,
      consents,
      accepts,
    })),
    answer_by: decision.answerBy,
    approvers: approvalRulesOf(decision)?.approvers ?? null,
    approvals: approvalRulesOf(decision)?.approvals ?? 1,
    signed: needsSignature(decision),
    waiting_for: awaitedApprovers(decision) ?? null,
    progress: describeProgress(decision) ?? null,
    too_few_approvers: whyTooFewApprovers(decision) !== undefined,
    fields: fieldsOf(decision).map((field) => fieldView(field, firstApproval(decision)?.inputs)),
    answers: answersOf(decision).map(answerView),
    inputs: decidedValues(decision) ?? null,
    reviews: contentOf(decision).map(reviewView),
    asked_again: renewalOf(decision)?.reason ?? null,
    opened_at: isoTime(decision.openedAt),
    deadline: isoTime(decision.deadline),
    default: timerOf(decision)?.option ?? null,
    presented: presentations.length > 0,
    presented_to: presentations.map(({ at, to }) => ({ ...to, at: isoTime(at) })),
    option: answer?.option ?? null,
    note: answer?.note ?? null,
    comments: answer?.comments ?? [],
    decided_at: isoTime(answer?.at),
    decided_by: answer?.by ?? null,
    withdrawn: decision.withdrawal?.reason ?? null,
  };
}

function fieldView(
  { name, type, description, choices, default: fallback }: Field,
  approved: JsonObject | undefined,
): FieldView {
  // JSON would turn the choice 3.10 into 3.1, so it is offered as text, which an answer may give in its place.
  const offered = (value: Json = null): Json => (choices ? spellingsAsText(value) : value);
  return {
    name,
    type,
    description: description ?? null,
    required: fallback === undefined,
    default: offered(fallback),
    choices: choices?.map(offered) ?? null,
    value: offered(approved ? approved[name] : fallback),
  };
}

export function answerView({ option, note, comments = [], at, by, inputs, correction }: Answer): AnswerView {
  const hashes = correction && { original_hash: correction.original.hash, hash: correction.hash };
  return { option, note, comments, at: isoTime(at), by, inputs: inputs ?? null, correction: hashes ?? null };
}

export function reviewView(content: Content): ReviewView {
  const { type, hash } = content;
  const author = content.type === 'step' ? (content.author ?? null) : null;
  return { type, hash, name: nameOf(content), author, masked: isShownMasked(content) };
}
