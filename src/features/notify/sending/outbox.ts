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
  removeNotice,
  updateTarget,
  type Waiting,
  waitingFor,
} from '../store.ts';

const FAILURES: Waiting['type'][] = ['run.failed', 'agent.signed_out', 'agent.no_credit', 'agent.limited'];

/** The decision that a notice asks for. */
export async function decisionOf({ db }: StoreReader, { type, subject }: Waiting): Promise<Decision | undefined> {
  return type === 'decision.opened' && subject ? findDecision(db, subject) : undefined;
}

/** Records that a target took a notice or, with a reason, that it never will. */
export function recordEnd(runtime: Runtime, notice: Waiting, target: string, reason?: string): Promise<void> {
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

/** Takes out of the outbox what no target waits for. */
export async function sweep(runtime: Runtime, targets: string[]): Promise<void> {
  const { store } = runtime;
  const finished = targets.length > 0 ? await finishedBy(store.db, targets) : [];
  if (finished.length > 0)
    await store.write(async ({ db }) => {
      for (const id of finished) await removeNotice(db, id);
    });
  for (const notice of targets.length > 0 ? [] : await waitingFor(store.db, undefined)) {
    await store.write(async (tx) => {
      await startTimer(runtime, tx, notice, null);
      // Nobody heard of this failure, so it must still be news to a target that is added later.
      const isFailure = FAILURES.includes(notice.type);
      if (isFailure && notice.topic) await endTopic(tx.db, notice.topic);
      await removeNotice(tx.db, notice.id);
    });
  }
}

/** Starts the timer of a soft gate that was waiting for this. */
async function startTimer(runtime: Runtime, tx: Writer, notice: Waiting, target: string | null): Promise<void> {
  const isHeld = (decision?: Decision): decision is Decision =>
    decision?.status === 'open' && timerOf(decision) !== undefined && decision.deadline === null;
  const found = await decisionOf(tx, notice);
  const decision = isHeld(found) ? await lockDecision(tx, found.id) : undefined;
  if (isHeld(decision))
    await recordOn(runtime, tx, decision, ENGINE, { type: 'decision.announced', decision: decision.id, target });
}
