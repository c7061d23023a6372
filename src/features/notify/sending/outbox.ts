import { ENGINE } from '../../../core/access/actor.ts';
import type { Decision } from '../../../core/decisions/decision.ts';
import { timerOf } from '../../../core/decisions/decision.ts';
import { PROJECT_STREAM, workflowStream } from '../../../core/journal/streams.ts';
import { findDecision } from '../../../host/store/records/decisions.ts';
import type { StoreReader, Writer } from '../../../host/store/store.ts';
import { lockDecision, recordOn } from '../../../runtime/decisions/record.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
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

const FAILURES: QueuedNotice['type'][] = ['run.failed', 'agent.signed_out', 'agent.no_credit', 'agent.limited'];

/** The decision that a notice announces, if it announces one. */
export async function decisionOf({ db }: StoreReader, { type, subject }: QueuedNotice): Promise<Decision | undefined> {
  return type === 'decision.opened' && subject ? findDecision(db, subject) : undefined;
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
    await startTimer(runtime, tx, notice, target);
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
      await startTimer(runtime, tx, notice, null);
      // Nobody was told of this failure. End its topic, so that a target added later is told when it recurs.
      const isFailure = FAILURES.includes(notice.type);
      if (isFailure && notice.topic) await endTopic(tx.db, notice.topic);
      await removeNotice(tx.db, notice.id);
    });
  }
}

/** Starts a soft gate's timer, if it was waiting for this notice to be delivered. */
async function startTimer(runtime: Runtime, tx: Writer, notice: QueuedNotice, target: string | null): Promise<void> {
  const isTimerPending = (decision?: Decision): decision is Decision =>
    decision?.status === 'open' && timerOf(decision) !== undefined && decision.deadline === null;
  const found = await decisionOf(tx, notice);
  const decision = isTimerPending(found) ? await lockDecision(tx, found.id) : undefined;
  if (isTimerPending(decision))
    await recordOn(runtime, tx, decision, ENGINE, { type: 'decision.announced', decision: decision.id, target });
}
