import type { Question } from '../../core/journal/decision.ts';
import type { Runtime } from '../runtime.ts';

/** Where notices are sent, a soft gate's time must not run while nobody can know of it. */
export function holdTimer({ settings }: Runtime, question: Question): Question {
  const { timer } = question;
  return timer && settings().notify.length > 0 ? { ...question, timer: { ...timer, held: true } } : question;
}
