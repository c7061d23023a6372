import { sha256 } from '../hash.ts';
import type { JsonObject } from '../json/json.ts';
import { canonicalJson } from '../json/json.ts';
import type { GivenComment } from '../review/comments.ts';
import { editableOf, firstApproval } from './answers.ts';
import { isAccepting } from './approvers.ts';
import { contentOf, type Decision, type Question } from './decision.ts';

/** All that an answer commits to. At a gate with `signed`, the person signs this. It has hashes, and so no secret. */
export interface AnswerTerms {
  decision: string;
  run: string | null;
  question_sha256: string;
  /** The hash of each item under review, as it was when the question was asked. */
  content: string[];
  by: string;
  option: string;
  /** Whether the option is a consent, so that a signed rejection cannot be passed off as one. */
  consents: boolean;
  note_sha256: string | null;
  /** Present only if the answer has comments on lines. */
  comments_sha256?: string;
  inputs_sha256: string | null;
  /** The hash of the corrected text, if that is what the answer approves. */
  correction_sha256: string | null;
  /** The position in `content` of the item that the correction replaces. */
  correction_index: number | null;
}

/** An answer with its values resolved. `text` is set only if this answer is the one that corrects the draft. */
interface Resolved {
  by: string;
  option: string;
  note?: string | undefined;
  comments?: GivenComment[] | undefined;
  inputs: JsonObject | undefined;
  text: string | undefined;
}

export function needsSignature(question: Question): boolean {
  return question.kind === 'checkpoint' && question.signed !== undefined;
}

export function termsOf(decision: Decision, { by, option, note, comments = [], inputs, text }: Resolved): AnswerTerms {
  const earlier = isAccepting(decision, option) ? firstApproval(decision)?.correction : undefined;
  const corrected = text === undefined ? earlier?.snapshot.hash : sha256(text);
  return {
    decision: decision.id,
    run: decision.run,
    question_sha256: (decision.kind === 'checkpoint' && decision.signed?.messageHash) || '',
    content: contentOf(decision).map(({ hash }) => hash),
    by,
    option,
    consents: decision.options.some(({ id, consents }) => id === option && consents),
    note_sha256: hashOfNote(note),
    ...(comments.length > 0 && { comments_sha256: hashOfComments(comments) }),
    inputs_sha256: hashOfValues(inputs),
    correction_sha256: corrected ?? null,
    correction_index: corrected ? (editableOf(decision)?.index ?? null) : null,
  };
}

export function hashOfNote(note: string | null | undefined): string | null {
  return note?.trim() ? sha256(note) : null;
}

function hashOfComments(comments: GivenComment[]): string {
  return sha256(JSON.stringify(comments.map(({ file, line, side = 'after', text }) => [file, line, side, text])));
}

export function hashOfValues(values: JsonObject | undefined): string | null {
  return values ? sha256(canonicalJson(values)) : null;
}
