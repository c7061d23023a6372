import { ENGINE } from '../../../core/access/actor.ts';
import type { Question } from '../../../core/decisions/decision.ts';
import type { Event } from '../../../core/journal/events.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { newId } from '../../../host/ids.ts';
import { findDecision } from '../../../host/store/records/decisions.ts';
import type { StoreReader, Writer } from '../../../host/store/store.ts';
import { diffContent } from '../../../runtime/purposes/staged-work.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import { answerTo, type BlockWithDecision, isWaived, lastingAnswer, withStrike } from '../model/block-rules.ts';
import type { Block, Obstacle, UpgradeState } from '../model/events.ts';
import { questionFor } from '../model/question.ts';
import { findAttempt, findUpgradeState } from '../store.ts';
import type { UpgradeContext, UpgradeEnd } from './context.ts';

/** A workflow's block and its decision. If `key` is given, only a block with that key is returned. */
export async function findBlock(
  { db }: StoreReader,
  { block }: UpgradeState,
  key = block?.key,
): Promise<BlockWithDecision | undefined> {
  const decision = block && block.key === key ? await findDecision(db, block.decision) : undefined;
  return block && decision ? { block, decision } : undefined;
}

/** Locks the workflow's stream, and calls `work` with the current upgrade state and a function that appends events. */
export function withUpgradeState<T>(
  { runtime, workflow }: Pick<UpgradeContext, 'runtime' | 'workflow'>,
  work: (upgradeState: UpgradeState, append: (...events: Event[]) => Promise<unknown>, tx: Writer) => Promise<T>,
): Promise<T> {
  const stream = workflowStream(workflow);
  return runtime.store.write(async (tx) => {
    await tx.lock(stream);
    const append = (...events: Event[]): Promise<unknown> =>
      tx.append(
        stream,
        events.map((event) => newEvent(runtime, ENGINE, event)),
      );
    return work(await findUpgradeState(tx.db, workflow), append, tx);
  });
}

/**
 * Records that an upgrade is blocked, and counts a strike. However often the same obstacle recurs, it has one open
 * decision. The events in `first` are appended in the same transaction.
 */
export async function recordBlock(
  context: UpgradeContext,
  obstacle: Obstacle,
  first: Event[] = [],
): Promise<UpgradeEnd> {
  const { runtime, workflow, forceRetry } = context;
  const now = runtime.clock.now();
  const asked = await withUpgradeState(context, async (upgradeState, append, tx) => {
    await append(...first);
    const before = await findBlock(tx, upgradeState);
    const same = before?.block.key === obstacle.key ? before : undefined;
    const status = same?.decision.status;
    const isUsedUp = status === 'withdrawn' || answerTo(same) === 'retry' || (status === 'decided' && forceRetry);
    const isStillAsked = same && !isUsedUp && same.block.result === obstacle.result;
    const decision = isStillAsked ? same.decision.id : newId('d');
    const earlierAnswer = isStillAsked ? same.block.earlierAnswer : lastingAnswer(same);
    const blocking = { ...obstacle, ...(earlierAnswer && { earlierAnswer }) };
    if (!isStillAsked) {
      await append(...withdrawal(before, 'The upgrade has stopped for another reason.'));
      await append({ type: 'decision.opened', question: await ask(context, tx, decision, blocking) });
    }
    const { strikes = 0, lastStrike = null, triedAt = now } = same?.block ?? {};
    const beforeStrike: Block = {
      ...blocking,
      decision,
      strikes,
      lastStrike,
      triedAt: first.length > 0 ? now : triedAt,
    };
    const block = withStrike(beforeStrike, context, now);
    if (JSON.stringify(block) !== JSON.stringify(before?.block))
      await append({ type: 'upgrade.blocked', workflow, block });
    return (await findBlock(tx, { ...upgradeState, block })) as BlockWithDecision;
  });
  const { from, to, result, reason, attempt, decision } = asked.block;
  context.report({ workflow, from, to, result, reason, attempt, decision });
  return endAtBlock(context, asked);
}

export function endAtBlock({ runtime, trigger }: UpgradeContext, asked: BlockWithDecision | undefined): UpgradeEnd {
  return { kind: trigger && asked && isWaived(asked, runtime.settings().strikes) ? 'on_old' : 'blocked' };
}

export async function unblock(runtime: Runtime, workflow: string): Promise<void> {
  await withUpgradeState({ runtime, workflow }, async (upgradeState, append, tx) =>
    append(...(await unblocking(tx, workflow, upgradeState))),
  );
}

/** The events that end a workflow's block, if it has one. */
export async function unblocking(reader: StoreReader, workflow: string, upgradeState: UpgradeState): Promise<Event[]> {
  const asked = await findBlock(reader, upgradeState);
  return upgradeState.block
    ? [...withdrawal(asked, 'The workflow is no longer stuck.'), { type: 'upgrade.unblocked', workflow }]
    : [];
}

function withdrawal(asked: BlockWithDecision | undefined, reason: string): Event[] {
  return asked?.decision.status === 'open' ? [{ type: 'decision.withdrawn', decision: asked.decision.id, reason }] : [];
}

async function ask(
  { runtime, workflow, trigger }: UpgradeContext,
  tx: StoreReader,
  id: string,
  obstacle: Obstacle & Pick<Block, 'earlierAnswer'>,
): Promise<Question> {
  const attempt = obstacle.attempt === null ? undefined : await findAttempt(tx.db, obstacle.attempt);
  return {
    id,
    kind: 'upgrade',
    workflow,
    run: trigger?.run ?? null,
    path: null,
    step: null,
    address: null,
    answerBy: ['person'],
    topic: `${obstacle.key} ${obstacle.result}`,
    content: diffContent(runtime, attempt?.diff ?? null),
    ...questionFor(workflow, obstacle),
  };
}
