import type { Decision } from '../../../core/decisions/decision.ts';
import { UNIT_MS } from '../../../core/time/duration.ts';
import type { UpgradeContext } from '../runner/context.ts';
import type { Block, LastingAnswer, Obstacle } from './events.ts';
import type { Ladder } from './ladder.ts';
import { withoutDrafts } from './ladder.ts';
import type { Rung } from './rung.ts';

export type Option = LastingAnswer | 'retry' | 'accept';

/** A block with the decision that it opened. */
export interface BlockWithDecision {
  block: Block;
  decision: Decision;
}

type RetryOptions = Pick<UpgradeContext, 'trigger' | 'forceRetry'>;

export function answerTo(asked: BlockWithDecision | undefined): Option | undefined {
  return (asked?.decision.answer?.option as Option | undefined) ?? asked?.block.earlierAnswer;
}

/** The answer that applies to every later run, if a person gave one. A later `retry` does not cancel it. */
export function lastingAnswer(asked: BlockWithDecision | undefined): LastingAnswer | undefined {
  const answer = answerTo(asked);
  return answer === 'run_on_old' || answer === 'keep_blocked' ? answer : asked?.block.earlierAnswer;
}

/** An obstacle's key, and whether the workflow may run despite it. It may not if any remaining rung is required. */
export function identify(
  kind: Obstacle['kind'],
  ladder: Ladder,
  from: string,
  about: string,
): Pick<Obstacle, 'kind' | 'from' | 'key' | 'isWaivable'> {
  const owed = ladder.path(from);
  const isWaivable = kind !== 'no_path' && !withoutDrafts(owed ?? []).some(({ required }) => required);
  return { kind, from, isWaivable, key: [kind, from, about, isWaivable ? 'waivable' : 'required'].join(' ') };
}

export function identifyDoubt(ladder: Ladder, rung: Rung, claimed: string): ReturnType<typeof identify> {
  return identify('doubt', ladder, rung.from, `${claimed} ${rung.hash}`);
}

export function identifyRung(ladder: Ladder, rung: Rung): ReturnType<typeof identify> {
  return identify('rung', ladder, rung.from, rung.hash);
}

/**
 * Whether a recorded block still applies, given the current ladder and the workflow's declared and verified contracts.
 */
export function isCurrent(
  { kind, from, key }: Block,
  ladder: Ladder,
  claimed: string | null,
  verifiedContract: string | null,
): boolean {
  const [rung] = ladder.path(kind === 'doubt' ? from : (verifiedContract ?? '')) ?? [];
  return (
    rung !== undefined &&
    key === (kind === 'doubt' ? identifyDoubt(ladder, rung, `${claimed}`) : identifyRung(ladder, rung)).key
  );
}

/** Whether to try a blocked rung again now. Unattended runs retry a failed rung at most once an hour. */
export function shouldRetry(asked: BlockWithDecision, { trigger, forceRetry }: RetryOptions, now: number): boolean {
  const answer = answerTo(asked);
  if (forceRetry || answer === 'retry') return true;
  if (answer || asked.block.result === 'declined') return false;
  return !trigger?.isScheduled || Math.abs(now - asked.block.triedAt) >= UNIT_MS.h;
}

/** Counts one more blocked run as a strike. Each run counts once, and unattended runs count at most once an hour. */
export function withStrike(block: Block, { trigger }: RetryOptions, now: number): Block {
  const { strikes, lastStrike } = block;
  const isTooSoon = trigger?.isScheduled && lastStrike && Math.abs(now - lastStrike.at) < UNIT_MS.h;
  if (!trigger || isTooSoon || lastStrike?.run === trigger.run) return block;
  return { ...block, strikes: strikes + 1, lastStrike: { at: now, run: trigger.run } };
}

/** Whether the workflow runs on its old contract despite the block. */
export function isWaived(asked: BlockWithDecision, strikeLimit: number): boolean {
  const answer = lastingAnswer(asked);
  const { isWaivable, strikes } = asked.block;
  return isWaivable && answer !== 'keep_blocked' && (answer === 'run_on_old' || strikes >= strikeLimit);
}
