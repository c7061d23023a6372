import type { Question } from '../../core/decisions/decision.ts';
import { readClock } from '../../core/time/clock.ts';
import type { Runtime } from '../runtime.ts';

/**
 * Decides when a gate's timer starts. If a feature announces decisions, the timer waits until someone can know about
 * the question. Otherwise it starts now, with a clock reading that will reveal a later change of the system clock.
 */
export function prepareTimer({ settings, clock, features }: Runtime, question: Question): Question {
  if (question.kind !== 'checkpoint' || !question.timer) return question;
  const { timer } = question;
  if (features.some((feature) => feature.announcesDecisions?.(settings())))
    return { ...question, timer: { ...timer, held: true } };
  const { boot } = readClock(clock);
  return boot ? { ...question, timer: { ...timer, boot } } : question;
}

/** Adds the clock reading that keeps a gate's first reminder on time if the system clock is set back. */
export function prepareReminder({ clock }: Runtime, question: Question): Question {
  if (question.kind !== 'checkpoint' || question.remindMs === undefined) return question;
  return { ...question, remindBoot: readClock(clock).boot };
}
