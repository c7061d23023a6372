import type { Actor } from '../access/actor.ts';
import type { JsonObject } from '../json/json.ts';
import type { LineComment } from '../review/comments.ts';
import type { Original, Sealed } from '../runs/evidence.ts';
import type { Content, Decision, Question, ShownCopy } from './decision.ts';
import type { Field } from './form/field.ts';
import { defaultsOf } from './form/field.ts';

/** What an answer says. The event that records it has the same fields. */
export interface AnswerData {
  option: string;
  note: string | null;
  comments?: LineComment[];
  /** The values of the gate's inputs. A timer gives none. */
  inputs?: JsonObject;
  correction?: Correction;
  /** The browser session, link or connection that the answer came through. It is recorded if the gate has approval rules. */
  via?: string;
  /** Evidence of who gave the answer, which was verified before the answer was recorded. */
  proof?: JsonObject;
}

export interface Answer extends AnswerData {
  at: number;
  by: Actor;
  /** Where the real values are, if an approval that did not yet decide the question had a secret in it. */
  unmasked?: Original;
}

/** The text that a gate lets a person correct: the output file `file` of the content at `index`, or else its text. */
export interface Editable {
  index: number;
  file?: string;
}

/**
 * A copy of reviewed content in which a person has replaced one text. The original stays in the evidence. A reviewed
 * file's copy is its `snapshot`, and it has no `files` or `records`.
 */
export interface Correction extends Editable, Pick<Sealed, 'files' | 'records' | 'stdoutCuts'> {
  /** The copy's folder. For a step's output, it is laid out like an attempt's. */
  dir: string;
  /** The hash of the copy as reviewed content. The approval is bound to this. */
  hash: string;
  /** The new text, as reviewers see it. */
  snapshot: ShownCopy;
  /** The step's metrics, measured again on the copy. */
  metrics?: Record<string, number>;
  /** The hash of the content that the question was asked about, and the path of its text as reviewers saw it. */
  original: { hash: string; path: string };
}

/** Every answer to a decision, oldest first. If it is decided, the last one decided it. */
export function answersOf({ earlierAnswers = [], answer }: Decision): Answer[] {
  return answer ? [...earlierAnswers, answer] : earlierAnswers;
}

/** At a gate that needs several approvals, the first one. It sets the option, the values and the text for the others. */
export function firstApproval({ earlierAnswers }: Decision): Answer | undefined {
  return earlierAnswers?.[0];
}

export function fieldsOf(question: Question): Field[] {
  return (question.kind === 'checkpoint' && question.fields) || [];
}

export function editableOf(question: Question): Editable | undefined {
  return question.kind === 'checkpoint' ? question.editable : undefined;
}

/** The values that a gate was decided with. Undefined if it is not decided, or has no inputs. */
export function decidedValues(decision: Decision): JsonObject | undefined {
  const fields = fieldsOf(decision);
  return decision.answer && fields.length > 0 ? (decision.answer.inputs ?? defaultsOf(fields)) : undefined;
}

/** The content with a correction in place of the output that it corrects. */
export function correctedContent(content: Content[], { index, dir, hash, snapshot }: Correction): Content[] {
  return content.map((item, at) =>
    at === index ? { ...item, hash, ...(item.type === 'step' ? { dir } : { snapshot }) } : item,
  );
}
