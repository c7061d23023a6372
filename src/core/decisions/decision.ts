import type { Actor, Answerer } from '../access/actor.ts';
import type { CommitDraft } from '../checkout/commit.ts';
import type { Original } from '../runs/evidence.ts';
import type { EvidenceRef } from '../runs/run-events.ts';
import { list } from '../text/words.ts';
import type { Boot } from '../time/clock.ts';
import type { Answer, Editable } from './answers.ts';
import type { ApprovalRules } from './approvers.ts';
import type { Field } from './form/field.ts';

/** What a gate can review. `dir` and `snapshot` are folders of evidence; `path` is from the project. */
export type Subject =
  | { type: 'step'; step: string; visit: string | null; dir?: string; text?: string; author?: string }
  | { type: 'file'; path: string }
  /**
   * A git tree. Its diff is taken against `base`, leaving out what was `approved` in an earlier pass of a loop. Once
   * the question has been asked, `shown` records what the diff showed. For the tree of a `checkout` step, `checkout` is
   * that step's id, and `draft` is the commit that an approval makes.
   */
  | {
      type: 'git';
      path: string;
      base?: EvidenceRef;
      approved?: EvidenceRef | undefined;
      shown?: EvidenceRef;
      /** The versions of the files that the diff was made from. */
      versions?: { index: EvidenceRef; copies?: EvidenceRef };
      checkout?: string;
      draft?: CommitDraft;
    };

/** A copy of content that is made for a reviewer to read. `masked` is set if a secret was masked in it. */
export type ShownCopy = EvidenceRef & { masked?: true };

/**
 * A subject as it was when the question was asked. `hash` covers the real bytes, even if the reviewer sees a masked
 * copy.
 */
export type Content = Subject & { hash: string; snapshot?: ShownCopy; masked?: true };

export interface Choice {
  id: string;
  label: string;
  /** What choosing it does, in words. */
  effect: string;
  needsNote?: boolean;
  /** At a gate, whether choosing it meets a `consent` outcome. */
  consents?: boolean;
  /** Set at a gate if choosing it takes the run onward without saying no. It then needs every approval and input. */
  accepts?: true;
}

interface AnyQuestion {
  id: string;
  workflow: string;
  message: string;
  /** Set if a secret is masked in the message or the item. */
  masked?: true;
  options: Choice[];
  answerBy: Answerer[];
}

/** The fields of a question about one step of one run. */
export interface AboutStep {
  run: string;
  step: string;
  address: string;
  /** The item of the nearest `for_each`, as JSON. A long one is truncated. */
  item?: string;
}

/** The fields of a question that its run waits for. */
export interface BlocksRun extends AboutStep {
  /**
   * The path of the visit that waits. If a gate is asked again, this is the later visit that it blocks, while `step`
   * still names the gate.
   */
  path: string;
  /** Set if it is asked in an item of an independent loop, or in a child run of one. */
  independent?: true;
}

/** The fields of a question about a whole workflow. No run waits for it. */
export interface AboutWorkflow {
  path: null;
  step: null;
  address: null;
  /** Open decisions with the same topic ask the same thing about different workflows, and can be answered together. */
  topic: string;
}

export interface GateTimer {
  /** The option that is chosen when the time runs out. */
  option: string;
  afterMs: number;
  /** Set if the timer does not start until the decision has been announced, or shown to a person. */
  held?: true;
  /**
   * For a timer that starts at once: a clock reading from that moment, used to detect a later change of the system
   * clock.
   */
  boot?: Boot;
  /** For a timer that starts at once: set if the clock was then behind the journal. */
  behind?: ClockBehind;
}

/** Evidence that a deadline was set by a clock that was too early, and that may be corrected while nobody watches. */
export interface ClockBehind {
  /** A later time that the clock had already shown. */
  hadShown: number;
  /** The deadline before the clock went back. It is missing if the timer started afterwards. */
  deadline?: number;
}

/** Why a gate is asked again. `gate` is the path of the visit at which it was first asked. */
export interface Renewal {
  gate: string;
  reason: string;
}

/** The fields of each kind of question. A feature adds its own kinds here, with `declare module`. */
export interface QuestionKinds {
  /** A gate. `authors` are the agents that wrote its content, and none of them may answer it. */
  checkpoint: BlocksRun & {
    content: Content[];
    authors: string[];
    timer?: GateTimer;
    renews?: Renewal;
    rules?: ApprovalRules;
    /** Set if each answer must be signed. The hash is taken now, because a rename may change paths in the message. */
    signed?: { messageHash: string };
    remindMs?: number;
    /** A clock reading from when the wait for the next reminder began, to detect a later change of the system clock. */
    remindBoot?: Boot | undefined;
    fields?: Field[];
    editable?: Editable;
  };
  /** An agent has ended its turn to ask something. */
  yield: BlocksRun & { content?: Content[] };
  /** A step with `once` is about to start a second time, or may be, after a restore. */
  once: BlocksRun;
  /** A step's output is unusual, and the step has `on_drift: ask`. */
  drift: BlocksRun;
  /** A step's code has changed during the run. `codeHash` is the code that the answer "continue" accepts. */
  code: BlocksRun & { codeHash: string };
  /** An agent asks something that can wait. The step's next run gets the answer. */
  request: AboutStep & { path: null };
  /** A request was accepted, and then failed when its caller was no longer waiting. */
  failure: AboutWorkflow & { run: null };
}

export type QuestionKind = keyof QuestionKinds;

export type Question<K extends QuestionKind = QuestionKind> = {
  [Kind in K]: AnyQuestion & { kind: Kind } & QuestionKinds[Kind];
}[K];

export interface Presentation {
  at: number;
  to: Actor;
  via?: string;
  /** Set if it showed the first approval too, with its values and its correction. */
  withApproval?: true;
}

/** A question, and all that has happened to it since it was asked. */
export type Decision<K extends QuestionKind = QuestionKind> = Question<K> &
  DecisionHistory &
  (Open | Decided | Withdrawn);

type Open = { status: 'open'; answer?: undefined; withdrawal?: undefined };
type Decided = { status: 'decided'; answer: Answer; withdrawal?: undefined };
type Withdrawn = { status: 'withdrawn'; answer?: undefined; withdrawal: { at: number; reason: string } };

interface DecisionHistory {
  openedAt: number;
  /**
   * One clock reading from each machine that has checked the running timer, used to detect changes of the system clock.
   */
  boots?: Boot[];
  behind?: ClockBehind;
  deadline: number | null;
  /** Each time that the question was shown to a person who had not yet seen it on that channel. */
  presentations: Presentation[];
  /**
   * Each time that it was shown to a program that may answer it. This is a separate list, so that it never counts as a
   * person having seen the question.
   */
  programReads?: Presentation[];
  /** The approvals that were not yet enough to decide it. */
  earlierAnswers?: Answer[];
  remindedAt?: number;
  /** Where the real values are, if the question was recorded with a secret masked. */
  unmasked?: Original;
}

/** Whether what a reviewer is shown of some content differs from the bytes that the answer is bound to. */
export function isShownMasked({ type, hash, snapshot, masked }: Content): boolean {
  // Release 0.1.0 recorded neither flag. There, a masked copy of a file is recognised by its different hash.
  return (masked ?? snapshot?.masked) === true || (type === 'file' && snapshot !== undefined && snapshot.hash !== hash);
}

/**
 * The note that tells a reviewer where secrets are masked: in the question, or in the reviewed content with these
 * names.
 */
export function maskingNote(isQuestionMasked: boolean, names: string[]): string | null {
  const places = [...(isQuestionMasked ? ['the question'] : []), ...new Set(names.map((name) => `"${name}"`))];
  if (places.length === 0) return null;
  return `A secret is shown as *** in ${list(places)}. What is used or sent has the real value there, and an answer covers it.`;
}

export function isConsentOfPerson({ answer, options }: Decision): boolean {
  return answer?.by.kind === 'person' && options.some(({ id, consents }) => consents && id === answer.option);
}

/** A step's id, or a path from the project. */
export function nameOf(subject: Subject): string {
  if (subject.type === 'step') return subject.step;
  return (subject.type === 'git' && subject.checkout) || subject.path;
}

export function maskingNoteOf(question: Question): string | null {
  return maskingNote(question.masked === true, contentOf(question).filter(isShownMasked).map(nameOf));
}

/** The content that an answer covers. If this content changes, the answer no longer counts. */
export function contentOf(question: Question): Content[] {
  return ('content' in question && question.content) || [];
}

export function loopItemOf(question: Question): string | undefined {
  return 'item' in question ? question.item : undefined;
}

export function isOfIndependentItem(question: Question): boolean {
  return 'independent' in question && question.independent === true;
}

export function timerOf(question: Question): GateTimer | undefined {
  return question.kind === 'checkpoint' ? question.timer : undefined;
}

export function renewalOf(question: Question): Renewal | undefined {
  return question.kind === 'checkpoint' ? question.renews : undefined;
}
