import { ENGINE } from '../../../core/access/actor.ts';
import type { Question } from '../../../core/decisions/decision.ts';
import type { Event } from '../../../core/journal/events.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { newId } from '../../../host/ids.ts';
import { findDecision } from '../../../host/store/records/decisions.ts';
import type { StoreReader, Writer } from '../../../host/store/store.ts';
import { diffContent } from '../../../runtime/purposes/staged-work.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import { type AskedBlock, answerTo, isWaived, lastingAnswer, withStrike } from '../model/block-rules.ts';
import type { Block, Obstacle, Standing } from '../model/events.ts';
import { questionFor } from '../model/question.ts';
import { findAttempt, findStanding } from '../store.ts';
import type { ClimbEnd, Climber } from './context.ts';

/** A workflow's block with its decision; with `key`, only if it is that one. */
export async function findBlock(
  { db }: StoreReader,
  { block }: Standing,
  key = block?.key,
): Promise<AskedBlock | undefined> {
  const decision = block && block.key === key ? await findDecision(db, block.decision) : undefined;
  return block && decision ? { block, decision } : undefined;
}

/** Writes to the workflow's stream, under its lock, by its standing as it is then. */
export function withStanding<T>(
  { runtime, workflow }: Pick<Climber, 'runtime' | 'workflow'>,
  work: (standing: Standing, append: (...events: Event[]) => Promise<unknown>, tx: Writer) => Promise<T>,
): Promise<T> {
  const stream = workflowStream(workflow);
  return runtime.store.write(async (tx) => {
    await tx.lock(stream);
    const append = (...events: Event[]): Promise<unknown> =>
      tx.append(
        stream,
        events.map((event) => newEvent(runtime, ENGINE, event)),
      );
    return work(await findStanding(tx.db, workflow), append, tx);
  });
}

/**
 * Records that a climb has met an obstacle. It keeps one decision open, however often that happens, and counts the
 * strike. `first` is recorded with it.
 */
export async function recordBlock(climber: Climber, obstacle: Obstacle, first: Event[] = []): Promise<ClimbEnd> {
  const { runtime, workflow, again } = climber;
  const now = runtime.clock.now();
  const asked = await withStanding(climber, async (standing, append, tx) => {
    await append(...first);
    const before = await findBlock(tx, standing);
    const same = before?.block.key === obstacle.key ? before : undefined;
    const status = same?.decision.status;
    const isUsedUp = status === 'withdrawn' || answerTo(same) === 'retry' || (status === 'decided' && again);
    const isStillAsked = same && !isUsedUp && same.block.result === obstacle.result;
    const decision = isStillAsked ? same.decision.id : newId('d');
    const earlierAnswer = isStillAsked ? same.block.earlierAnswer : lastingAnswer(same);
    const blocking = { ...obstacle, ...(earlierAnswer && { earlierAnswer }) };
    if (!isStillAsked) {
      await append(...withdrawal(before, 'The upgrade has stopped for another reason.'));
      await append({ type: 'decision.opened', question: await ask(climber, tx, decision, blocking) });
    }
    const { strikes = 0, lastStrike = null, triedAt = now } = same?.block ?? {};
    const met: Block = { ...blocking, decision, strikes, lastStrike, triedAt: first.length > 0 ? now : triedAt };
    const block = withStrike(met, climber, now);
    if (JSON.stringify(block) !== JSON.stringify(before?.block))
      await append({ type: 'upgrade.blocked', workflow, block });
    return (await findBlock(tx, { ...standing, block })) as AskedBlock;
  });
  const { from, to, result, reason, attempt, decision } = asked.block;
  climber.report({ workflow, from, to, result, reason, attempt, decision });
  return endAtBlock(climber, asked);
}

export function endAtBlock({ runtime, trigger }: Climber, asked: AskedBlock | undefined): ClimbEnd {
  return { kind: trigger && asked && isWaived(asked, runtime.settings().strikes) ? 'on_old' : 'blocked' };
}

export async function unblock(runtime: Runtime, workflow: string): Promise<void> {
  await withStanding({ runtime, workflow }, async (standing, append, tx) =>
    append(...(await unblocking(tx, workflow, standing))),
  );
}

/** The events that end a workflow's block, if it has one. */
export async function unblocking(reader: StoreReader, workflow: string, standing: Standing): Promise<Event[]> {
  const asked = await findBlock(reader, standing);
  return standing.block
    ? [...withdrawal(asked, 'The workflow is no longer stuck.'), { type: 'upgrade.unblocked', workflow }]
    : [];
}

function withdrawal(asked: AskedBlock | undefined, reason: string): Event[] {
  return asked?.decision.status === 'open' ? [{ type: 'decision.withdrawn', decision: asked.decision.id, reason }] : [];
}

async function ask(
  { runtime, workflow, trigger }: Climber,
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
