import { ENGINE } from '../../../core/access/actor.ts';
import type { Decision } from '../../../core/decisions/decision.ts';
import { timerOf } from '../../../core/decisions/decision.ts';
import { PROJECT_STREAM, workflowStream } from '../../../core/journal/streams.ts';
import { findDecision, listDecisions } from '../../../host/store/records/decisions.ts';
import type { StoreReader, Writer } from '../../../host/store/store.ts';
import { lockDecision, recordOn } from '../../../runtime/decisions/record.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import { isAboutDecisions } from '../model/notice.ts';
import {
  endTopic,
  finishedBy,
  markDone,
  NO_FAILURES,
  type QueuedNotice,
  queuedFor,
  removeNotice,
  updateTarget,
} from '../store.ts';
import { isForNobody } from './audience.ts';

const FAILURES: QueuedNotice['type'][] = ['run.failed', 'agent.signed_out', 'agent.no_credit', 'agent.limited'];

/** The decisions that a notice announces, and that are still open. */
export async function openDecisionsOf({ db }: StoreReader, notice: QueuedNotice): Promise<Decision[]> {
  const { subject, decisions } = notice;
  if (!isAboutDecisions(notice) || !subject) return [];
  const ids = new Set(decisions ?? [subject]);
  const found = decisions
    ? await listDecisions(db, { root: subject, status: 'open' })
    : [await findDecision(db, subject)];
  return found.filter((decision): decision is Decision => decision?.status === 'open' && ids.has(decision.id));
}

/** Records that a notice was delivered to a target or, if `reason` is given, that it was dropped. */
export function recordDelivery(runtime: Runtime, notice: QueuedNotice, target: string, reason?: string): Promise<void> {
  const { id, type: kind, subject, workflow } = notice;
  const delivery = { notice: id, kind, subject, target };
  const event = reason
    ? ({ type: 'notice.dropped', reason, ...delivery } as const)
    : ({ type: 'notice.sent', ...delivery } as const);
  return runtime.store.write(async (tx) => {
    await tx.append(workflow === null ? PROJECT_STREAM : workflowStream(workflow), [newEvent(runtime, ENGINE, event)]);
    await markDone(tx.db, id, target);
    if (reason) return;
    await updateTarget(tx.db, target, NO_FAILURES);
    await startTimers(runtime, tx, notice, target);
  });
}

/** Notes that a notice is not for a target. Nothing was sent or lost, so no event records it. */
export async function passOver(
  runtime: Runtime,
  notice: QueuedNotice,
  target: string,
  open: Decision[],
): Promise<void> {
  let isUnheard = isAboutDecisions(notice);
  for (const decision of open) isUnheard &&= await isForNobody(runtime, notice, decision);
  await runtime.store.write(async (tx) => {
    await markDone(tx.db, notice.id, target);
    if (isUnheard) await startTimers(runtime, tx, notice, null);
  });
}

/** Removes the notices that every target has finished with. If there are no targets, it removes them all. */
export async function removeFinished(runtime: Runtime, targets: string[]): Promise<void> {
  const { store } = runtime;
  const finished = targets.length > 0 ? await finishedBy(store.db, targets) : [];
  if (finished.length > 0)
    await store.write(async ({ db }) => {
      for (const id of finished) await removeNotice(db, id);
    });
  for (const notice of targets.length > 0 ? [] : await queuedFor(store.db, undefined)) {
    await store.write(async (tx) => {
      await startTimers(runtime, tx, notice, null);
      // Nobody was told of this failure. End its topic, so that a target added later is told when it recurs.
      const isFailure = FAILURES.includes(notice.type);
      if (isFailure && notice.topic) await endTopic(tx.db, notice.topic);
      await removeNotice(tx.db, notice.id);
    });
  }
}

/** Starts the timers of the soft gates that were waiting for this notice to be delivered. */
async function startTimers(runtime: Runtime, tx: Writer, notice: QueuedNotice, target: string | null): Promise<void> {
  const isTimerPending = (decision: Decision): boolean =>
    decision.status === 'open' && timerOf(decision) !== undefined && decision.deadline === null;
  for (const { id } of (await openDecisionsOf(tx, notice)).filter(isTimerPending)) {
    const decision = await lockDecision(tx, id);
    if (isTimerPending(decision))
      await recordOn(runtime, tx, decision, ENGINE, { type: 'decision.announced', decision: id, target });
  }
}
