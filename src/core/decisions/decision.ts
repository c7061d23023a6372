import type { Actor, Answerer } from '../access/actor.ts';
import type { Recorded } from '../journal/events.ts';
import type { Original } from '../runs/evidence.ts';
import type { EvidenceRef } from '../runs/run-events.ts';
import { list } from '../text/words.ts';
import type { Boot } from '../time/clock.ts';

/** What a gate can review. `dir` and `snapshot` are folders of evidence; `path` is from the project. */
export type Subject =
  | { type: 'step'; step: string; visit: string | null; dir?: string; text?: string; author?: string }
  | { type: 'file'; path: string }
  /** Compared with `base`, less what an earlier pass has `approved`. Once it is asked about, `shown` lists what was. */
  | { type: 'git'; path: string; base?: EvidenceRef; approved?: EvidenceRef | undefined; shown?: EvidenceRef };

/** A copy that is made to be shown. It is `masked` if it had a secret in it. */
export type ShownCopy = EvidenceRef & { masked?: true };

/** A subject as it stood when the question was asked. `hash` is of its real bytes, also where it is shown `masked`. */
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
  /** The item of the nearest `for_each`, as JSON, cut short if it is long. */
  item?: string;
}

/** The fields of a question that its run waits for. */
export interface BlocksRun extends AboutStep {
  /** The visit that waits. When a gate is asked again, that is a later step's visit, and `step` is still the gate. */
  path: string;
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
  /** Set if the timer starts only once the decision has been announced, or shown to a person. */
  held?: true;
  /** The clock's reading when the question was asked, for a timer that starts at once. */
  boot?: Boot;
}

/** Why a gate is asked again. `gate` is the path of the visit at which it was first asked. */
export interface Renewal {
  gate: string;
  reason: string;
}

/** The fields of each kind of question. A feature adds its own kinds here, with `declare module`. */
export interface QuestionKinds {
  /** A gate. `authors` are the agents that wrote its content, none of which may answer. */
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
  /** Accepted work has failed after its caller had gone. */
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
  /** A clock reading from each machine that has looked at the running timer, on the same clock as `deadline`. */
  boots?: Boot[];
  deadline: number | null;
  /** Each time that the question was shown to a person who had not yet seen it on that channel. */
  presentations: Presentation[];
  /** The same for programs that may answer it. They are listed apart, so that they never count as a person's reading. */
  programReads?: Presentation[];
  /** Where the real values are, if the question was recorded with a secret masked. */
  unmasked?: Original;
}

export type DecisionEvent =
  | { type: 'decision.opened'; question: Question }
  | { type: 'decision.presented'; decision: string; via?: string }
  /** Starts a held timer. Null if the settings have no target any more. */
  | { type: 'decision.announced'; decision: string; target: string | null }
  /** A machine's first look at a running timer since it booted. Any other event that starts a timer has `boot` too. */
  | { type: 'decision.clock_read'; decision: string; boot: Boot }
  /** The clock was set by `jumpMs`, which is negative if it was set back. */
  | { type: 'decision.timer_reset'; decision: string; jumpMs: number; deadline: number }
  | { type: 'decision.decided'; decision: string; option: string; note: string | null }
  | { type: 'decision.withdrawn'; decision: string; reason: string };

/** Whether what a reviewer is shown of some content differs from the bytes that the answer is bound to. */
export function isShownMasked({ type, hash, snapshot, masked }: Content): boolean {
  // Release 0.1.0 set neither flag, but a file's copy tells by its hash.
  return (masked ?? snapshot?.masked) === true || (type === 'file' && snapshot !== undefined && snapshot.hash !== hash);
}

/** Tells a reviewer what differs from the real thing: the question, or the reviewed content of these names. */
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
  return subject.type === 'step' ? subject.step : subject.path;
}

/** The note for a question as it was recorded. */
export function maskingNoteOf(question: Question): string | null {
  return maskingNote(question.masked === true, contentOf(question).filter(isShownMasked).map(nameOf));
}

/** What the answer to a question is bound to. */
export function contentOf(question: Question): Content[] {
  return ('content' in question && question.content) || [];
}

export function loopItemOf(question: Question): string | undefined {
  return 'item' in question ? question.item : undefined;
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

/** The one fold of a decision's events, which the engine, the store and `audit` all use. */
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
    return { ...question, status: 'open', openedAt: at, deadline, presentations: [], ...(unmasked && { unmasked }) };
  }
  if (!decision) throw new Error(`The journal has ${event.type} for ${event.decision}, which was never opened.`);
  const timer = timerOf(decision);
  const deadline = decision.deadline ?? (timer ? at + timer.afterMs : null);
  switch (event.type) {
    case 'decision.clock_read':
      return decision;
    case 'decision.timer_reset': {
      // The machines that share a store share its clock, so the jump moved every reading and must count only once.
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
