import { type Decision, timerOf } from './decision.ts';

/** Larger than any time in milliseconds, so that the group counts before the time does. */
const GROUP = 1e14;

/**
 * A number that is lower for a more urgent open decision. Running timers come first, by their deadlines. Then come
 * timers that have not started, other questions that hold up a run, and the rest, each group with its oldest first.
 */
export function urgencyOf(decision: Decision): number {
  const { deadline, path, openedAt } = decision;
  return deadline ?? (timerOf(decision) ? 1 : path !== null ? 2 : 3) * GROUP + openedAt;
}

export function byUrgency(a: Decision, b: Decision): number {
  return urgencyOf(a) - urgencyOf(b);
}
