import type { Recorded } from '../journal/events.ts';
import type { Boot } from '../time/clock.ts';
import type { Answer, AnswerData } from './answers.ts';
import { correctedContent } from './answers.ts';
import type { ClockBehind, Decision, GateTimer, Presentation, Question } from './decision.ts';
import { contentOf, timerOf } from './decision.ts';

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
  /** The system clock was changed by `jumpMs`, which is negative if it was set back, and 0 if it is not known. */
  | { type: 'decision.timer_reset'; decision: string; jumpMs: number; deadline: number; behind?: ClockBehind }
  | { type: 'decision.reminded'; decision: string; remindBoot?: Boot | undefined }
  /** An approval that leaves the question open, because the gate needs more. */
  | ({ type: 'decision.answered'; decision: string } & AnswerData)
  | ({ type: 'decision.decided'; decision: string } & AnswerData)
  | { type: 'decision.withdrawn'; decision: string; reason: string };

type OpenDecision = Decision & { status: 'open' };

export function decisionId(event: DecisionEvent): string {
  return event.type === 'decision.opened' ? event.question.id : event.decision;
}

/**
 * Applies one event to a decision. The engine, the store and `audit` all use this function, so they cannot disagree.
 */
export function evolveDecision(
  before: Decision | undefined,
  event: Recorded<DecisionEvent & Pick<GateTimer, 'boot' | 'behind'>>,
): Decision {
  const decision = applyEvent(before, event);
  const timer = event.type === 'decision.opened' ? timerOf(event.question) : undefined;
  const { boot, behind } = timer && !timer.held ? timer : event;
  return { ...decision, ...(boot && { boots: [...(decision.boots ?? []), boot] }), ...(behind && { behind }) };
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
      const { behind: _, ...rest } = decision;
      return { ...rest, deadline: event.deadline, boots };
    }
    case 'decision.announced':
      return { ...decision, deadline };
    case 'decision.presented': {
      const presentation: Presentation = {
        at,
        to: actor,
        ...(event.via && { via: event.via }),
        ...(decision.earlierAnswers && { withApproval: true }),
      };
      return actor.kind === 'program'
        ? { ...decision, programReads: [...(decision.programReads ?? []), presentation] }
        : { ...decision, deadline, presentations: [...decision.presentations, presentation] };
    }
    case 'decision.reminded':
      return decision.kind === 'checkpoint' ? { ...decision, remindedAt: at, remindBoot: event.remindBoot } : decision;
    case 'decision.answered': {
      const answer = { ...answerIn(event), ...(event.unmasked && { unmasked: event.unmasked }) };
      return { ...decision, earlierAnswers: [...(decision.earlierAnswers ?? []), answer] };
    }
    case 'decision.decided':
      return {
        ...(decision as OpenDecision),
        // From here on, the content that the answer is bound to is the corrected one.
        ...(event.correction && { content: correctedContent(contentOf(decision), event.correction) }),
        status: 'decided',
        answer: answerIn(event),
      };
    case 'decision.withdrawn':
      return { ...(decision as OpenDecision), status: 'withdrawn', withdrawal: { at, reason: event.reason } };
  }
}

function answerIn({ option, note, comments, at, actor, inputs, correction, via, proof }: Recorded<AnswerData>): Answer {
  return {
    option,
    note,
    at,
    by: actor,
    ...(comments && { comments }),
    ...(inputs && { inputs }),
    ...(correction && { correction }),
    ...(via && { via }),
    ...(proof && { proof }),
  };
}

export function isDecisionEvent<E extends { type: string }>(event: E): event is E & DecisionEvent {
  return event.type.startsWith('decision.');
}
