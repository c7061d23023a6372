import type { Actor, Answerer } from '../access/actor.ts';
import type { CommitDraft } from '../checkout/commit.ts';
import type { Recorded } from '../journal/events.ts';
import type { Original } from '../runs/evidence.ts';
import type { EvidenceRef } from '../runs/run-events.ts';
import { list } from '../text/words.ts';
import type { Boot } from '../time/clock.ts';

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
}

/** Why a gate is asked again. `gate` is the path of the visit at which it was first asked. */
export interface Renewal {
  gate: string;
  reason: string;
}

/** The fields of each kind of question. A feature adds its own kinds here, with `declare module`. */
export interface QuestionKinds {
  /** A gate. `authors` are the agents that wrote its content, and none of them may answer it. */
  checkpoint: BlocksRun & { content: Content[]; authors: string[]; timer?: GateTimer; renews?: Renewal };
  /** An agent has ended its turn to ask something. */
  yield: BlocksRun & { content?: Content[] };
  /** A step with `once` is about to start a second time. */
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

export interface Answer {
  option: string;
  note: string | null;
  at: number;
  by: Actor;
}

export interface Presentation {
  at: number;
  to: Actor;
  via?: string;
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
  deadline: number | null;
  /** Each time that the question was shown to a person who had not yet seen it on that channel. */
  presentations: Presentation[];
  /**
   * Each time that it was shown to a program that may answer it. This is a separate list, so that it never counts as a
   * person having seen the question.
   */
  programReads?: Presentation[];
  /** Where the real values are, if the question was recorded with a secret masked. */
  unmasked?: Original;
}

export type DecisionEvent =
  | { type: 'decision.opened'; question: Question }
  | { type: 'decision.presented'; decision: string; via?: string }
  /** Starts a timer that was waiting for an announcement. `target` is null if the settings no longer have a target. */
  | { type: 'decision.announced'; decision: string; target: string | null }
  /**
   * A machine has checked a running timer for the first time since it booted. Events that start a timer also have
   * `boot`.
   */
  | { type: 'decision.clock_read'; decision: string; boot: Boot }
  /** The system clock was changed by `jumpMs`, which is negative if it was set back. */
  | { type: 'decision.timer_reset'; decision: string; jumpMs: number; deadline: number }
  | { type: 'decision.decided'; decision: string; option: string; note: string | null }
  | { type: 'decision.withdrawn'; decision: string; reason: string };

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

export function decisionId(event: DecisionEvent): string {
  return event.type === 'decision.opened' ? event.question.id : event.decision;
}

/**
 * Applies one event to a decision. The engine, the store and `audit` all use this function, so they cannot disagree.
 */
export function evolveDecision(
  before: Decision | undefined,
  event: Recorded<DecisionEvent & { boot?: Boot }>,
): Decision {
  const decision = applyEvent(before, event);
  const boot = event.type === 'decision.opened' ? timerOf(event.question)?.boot : event.boot;
  return boot ? { ...decision, boots: [...(decision.boots ?? []), boot] } : decision;
}

function applyEvent(decision: Decision | undefined, event: Recorded<DecisionEvent>): Decision {
  const { at, actor } = event;
  if (event.type === 'decision.opened') {
    const { question, unmasked } = event;
    const timer = timerOf(question);
    const deadline = timer && !timer.held ? at + timer.afterMs : null;
    return Object.assign(
      {},
      question,
      { status: 'open' as const, openedAt: at, deadline, presentations: [] },
      unmasked && { unmasked },
    );
  }
  if (!decision) throw new Error(`The journal has ${event.type} for ${event.decision}, which was never opened.`);
  const timer = timerOf(decision);
  const deadline = decision.deadline ?? (timer ? at + timer.afterMs : null);
  switch (event.type) {
    case 'decision.clock_read':
      return decision;
    case 'decision.timer_reset': {
      // Machines that share a store all use the store's clock. Shift every reading, so that each machine does not count
      // the same jump again.
      const boots = (decision.boots ?? []).map((boot) => ({ ...boot, at: boot.at + event.jumpMs }));
      return { ...decision, deadline: event.deadline, boots };
    }
    case 'decision.announced':
      return { ...decision, deadline };
    case 'decision.presented': {
      const presentation = { at, to: actor, ...(event.via && { via: event.via }) };
      return actor.kind === 'program'
        ? { ...decision, programReads: [...(decision.programReads ?? []), presentation] }
        : { ...decision, deadline, presentations: [...decision.presentations, presentation] };
    }
    case 'decision.decided':
      return {
        ...(decision as Decision & Open),
        status: 'decided',
        answer: { option: event.option, note: event.note, at, by: actor },
      };
    case 'decision.withdrawn':
      return { ...(decision as Decision & Open), status: 'withdrawn', withdrawal: { at, reason: event.reason } };
  }
}

export function isDecisionEvent<E extends { type: string }>(event: E): event is E & DecisionEvent {
  return event.type.startsWith('decision.');
}
