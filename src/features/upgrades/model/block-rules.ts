import type { Decision } from '../../../core/decisions/decision.ts';
import type { Climber } from '../runner/context.ts';
import type { Block, LastingAnswer, Obstacle } from './events.ts';
import type { Ladder } from './ladder.ts';
import { released } from './ladder.ts';
import type { Rung } from './rung.ts';

const HOUR_MS = 3_600_000;

export type Option = LastingAnswer | 'retry' | 'accept';

/** A block with the decision that it opened. */
export interface AskedBlock {
  block: Block;
  decision: Decision;
}

type Asker = Pick<Climber, 'trigger' | 'again'>;

export function answerTo(asked: AskedBlock | undefined): Option | undefined {
  return (asked?.decision.answer?.option as Option | undefined) ?? asked?.block.earlierAnswer;
}

/** Whether a person has said to run the workflow or to keep it blocked. Trying again does not take that back. */
export function lastingAnswer(asked: AskedBlock | undefined): LastingAnswer | undefined {
  const answer = answerTo(asked);
  return answer === 'run_on_old' || answer === 'keep_blocked' ? answer : asked?.block.earlierAnswer;
}

/** What an obstacle is known by, and whether it can be waived. It cannot if any rung from there up is required. */
export function identify(
  kind: Obstacle['kind'],
  ladder: Ladder,
  from: string,
  about: string,
): Pick<Obstacle, 'kind' | 'from' | 'key' | 'isWaivable'> {
  const owed = ladder.path(from);
  const isWaivable = kind !== 'no_path' && !released(owed ?? []).some(({ required }) => required);
  return { kind, from, isWaivable, key: [kind, from, about, isWaivable ? 'waivable' : 'required'].join(' ') };
}

export function identifyDoubt(ladder: Ladder, rung: Rung, claimed: string): ReturnType<typeof identify> {
  return identify('doubt', ladder, rung.from, `${claimed} ${rung.hash}`);
}

export function identifyRung(ladder: Ladder, rung: Rung): ReturnType<typeof identify> {
  return identify('rung', ladder, rung.from, rung.hash);
}

/** Whether a block over a rung still stands, with the ladder and the workflow's contracts as they are now. */
export function isCurrent(
  { kind, from, key }: Block,
  ladder: Ladder,
  claimed: string | null,
  believed: string | null,
): boolean {
  const [rung] = ladder.path(kind === 'doubt' ? from : (believed ?? '')) ?? [];
  return (
    rung !== undefined &&
    key === (kind === 'doubt' ? identifyDoubt(ladder, rung, `${claimed}`) : identifyRung(ladder, rung)).key
  );
}

/** Whether a rung that has stopped before is worth another attempt now. */
export function isWorthTrying(asked: AskedBlock, { trigger, again }: Asker, now: number): boolean {
  const answer = answerTo(asked);
  if (again || answer === 'retry') return true;
  if (answer || asked.block.result === 'declined') return false;
  return !trigger?.isScheduled || Math.abs(now - asked.block.triedAt) >= HOUR_MS;
}

/** A block's strikes after one more trigger has met it. */
export function withStrike(block: Block, { trigger }: Asker, now: number): Block {
  const { strikes, lastStrike } = block;
  const isTooSoon = trigger?.isScheduled && lastStrike && Math.abs(now - lastStrike.at) < HOUR_MS;
  if (!trigger || isTooSoon || lastStrike?.run === trigger.run) return block;
  return { ...block, strikes: strikes + 1, lastStrike: { at: now, run: trigger.run } };
}

/** Whether the workflow runs on its old contract although the block stands. */
export function isWaived(asked: AskedBlock, strikeLimit: number): boolean {
  const answer = lastingAnswer(asked);
  const { isWaivable, strikes } = asked.block;
  return isWaivable && answer !== 'keep_blocked' && (answer === 'run_on_old' || strikes >= strikeLimit);
}
