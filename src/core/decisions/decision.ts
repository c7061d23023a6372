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

/** Every question, whoever raises it, has this shape. */
export interface Question {
  id: string;
  /** An agent's question is a `yield` if it holds its run, and otherwise a `request`. `code` is about a changed script. */
  kind: 'drift' | 'yield' | 'request' | 'checkpoint' | 'once' | 'code' | 'upgrade' | 'repair' | 'failure';
  workflow: string;
  /** The run and the visit that wait for the answer. */
  run: string | null;
  path: string | null;
  /** The step that the question is about. A gate that is asked again holds a later step's visit. */
  step: string | null;
  address: string | null;
  /** The item of the nearest `for_each`, as JSON, cut short if it is long. */
  item?: string;
  /** Open decisions with the same topic ask the same about different workflows, and can be answered together. */
  topic?: string;
  message: string;
  /** Set if a secret is masked in the message or the item. */
  masked?: true;
  options: Choice[];
  answerBy: Answerer[];
  /**
   * One that is `held` starts only when a target takes the decision's notice, or a person is shown it. Any other
   * starts at once, and `boot` is the clock's reading then.
   */
  timer?: { option: string; afterMs: number; held?: true; boot?: Boot };
  content?: Content[];
  /** The agents that wrote the content, none of which may answer. */
  authors?: string[];
  /** The visit of the gate, if this asks it again, and why it does. */
  renews?: { gate: string; reason: string };
  /** For `code`: the hash that `continue` accepts. */
  codeHash?: string;
}

export interface Answer {
  option: string;
  note: string | null;
  at: number;
  by: Actor;
}

export interface Showing {
  at: number;
  to: Actor;
  via?: string;
}

export interface Decision extends Question {
  status: 'open' | 'decided' | 'withdrawn';
  openedAt: number;
  /** A reading from each machine that has looked at the running timer, by the same clock as `deadline`. */
  boots?: Boot[];
  deadline: number | null;
  /** Each time that it was shown to a person who had not seen it in that place. */
  presentations: Showing[];
  /** The same for programs that may answer it. They are listed apart, since no person has seen it because of them. */
  programReads?: Showing[];
  answer?: Answer;
  withdrawal?: { at: number; reason: string };
  /** That of the event that opened it. */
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
export function maskingNoteOf({ masked, content = [] }: Question): string | null {
  return maskingNote(masked === true, content.filter(isShownMasked).map(nameOf));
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
  const boot = event.type === 'decision.opened' ? event.question.timer?.boot : event.boot;
  return boot ? { ...decision, boots: [...(decision.boots ?? []), boot] } : decision;
}

function applyEvent(decision: Decision | undefined, event: Recorded<DecisionEvent>): Decision {
  const { at, actor } = event;
  if (event.type === 'decision.opened') {
    const { question, unmasked } = event;
    const deadline = question.timer && !question.timer.held ? at + question.timer.afterMs : null;
    return { ...question, status: 'open', openedAt: at, deadline, presentations: [], ...(unmasked && { unmasked }) };
  }
  if (!decision) throw new Error(`The journal has ${event.type} for ${event.decision}, which was never opened.`);
  const deadline = decision.deadline ?? (decision.timer ? at + decision.timer.afterMs : null);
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
      const showing = { at, to: actor, ...(event.via && { via: event.via }) };
      return actor.kind === 'program'
        ? { ...decision, programReads: [...(decision.programReads ?? []), showing] }
        : { ...decision, deadline, presentations: [...decision.presentations, showing] };
    }
    case 'decision.decided':
      return { ...decision, status: 'decided', answer: { option: event.option, note: event.note, at, by: actor } };
    case 'decision.withdrawn':
      return { ...decision, status: 'withdrawn', withdrawal: { at, reason: event.reason } };
  }
}

export function isDecisionEvent<E extends { type: string }>(event: E): event is E & DecisionEvent {
  return event.type.startsWith('decision.');
}
