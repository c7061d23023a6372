import type { Question } from '../../core/decisions/decision.ts';
import { readClock } from '../../core/time/clock.ts';
import type { Runtime } from '../runtime.ts';

/**
 * Where decisions are announced, a soft gate's time must not run while nobody can know of it. Elsewhere it starts now, with a
 * reading that will show whether the clock is set later.
 */
export function prepareTimer({ settings, clock, features }: Runtime, question: Question): Question {
  if (question.kind !== 'checkpoint' || !question.timer) return question;
  const { timer } = question;
  if (features.some((feature) => feature.announcesDecisions?.(settings())))
    return { ...question, timer: { ...timer, held: true } };
  const { boot } = readClock(clock);
  return boot ? { ...question, timer: { ...timer, boot } } : question;
}
