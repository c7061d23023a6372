import { type Actor, ENGINE, TIMER } from '../../core/access/actor.ts';
import type { Decision } from '../../core/decisions/decision.ts';
import { type DecisionEvent, evolveDecision } from '../../core/decisions/decision-events.ts';
import { nextTimerEvent } from '../../core/decisions/gate-timer.ts';
import { CountersignError } from '../../core/errors.ts';
import { runStream, workflowStream } from '../../core/journal/streams.ts';
import { readClock } from '../../core/time/clock.ts';
import { findDecision } from '../../host/store/records/decisions.ts';
import type { StoreReader, Writer } from '../../host/store/store.ts';
import { appendFromOutside, lockFamily } from '../runs/request-change.ts';
import type { Runtime } from '../runtime.ts';
import { noteIfClockIsBehind } from './clock-behind.ts';

export async function readDecision(reader: StoreReader, id: string): Promise<Decision> {
  const decision = await findDecision(reader.db, id);
  if (!decision) throw new CountersignError('not_found', `There is no decision ${id}.`);
  return decision;
}

/**
 * The run that waits for a decision, whose stream has the decision's events. Null if no run waits, in which case they
 * are in the workflow's stream.
 */
export function waitingRun({ run, path }: Decision): string | null {
  return path === null ? null : run;
}

/** Reads a decision and locks its stream, so that it cannot change during this transaction. */
export async function lockDecision(tx: Writer, id: string): Promise<Decision> {
  const decision = await readDecision(tx, id);
  const run = waitingRun(decision);
  await (run ? lockFamily(tx, run) : tx.lock(workflowStream(decision.workflow)));
  return readDecision(tx, id);
}

export async function recordOn(
  runtime: Runtime,
  tx: Writer,
  decision: Decision,
  by: Actor,
  event: DecisionEvent,
): Promise<Decision> {
  const { now, boot } = readClock(runtime.clock);
  const plain = { ...event, at: now, actor: by };
  const startsTimer = decision.deadline === null && evolveDecision(decision, plain).deadline !== null;
  const recorded = startsTimer ? { ...plain, ...(boot && { boot }), ...(await noteIfClockIsBehind(tx, now)) } : plain;
  const run = waitingRun(decision);
  if (run && (event.type === 'decision.decided' || event.type === 'decision.withdrawn'))
    await appendFromOutside(runtime, tx, run, [recorded]);
  else await tx.append(run ? runStream(run) : workflowStream(decision.workflow), [recorded]);
  return evolveDecision(decision, recorded);
}

/** Withdraws an open decision whose content has changed, and returns the reason that it recorded. */
export async function withdrawChanged(
  runtime: Runtime,
  tx: Writer,
  decision: Decision,
  change: string,
): Promise<string> {
  const reason = `${change} after the question was asked.`;
  await recordOn(runtime, tx, decision, ENGINE, { type: 'decision.withdrawn', decision: decision.id, reason });
  return reason;
}

/**
 * Applies a gate's default option if its timer has run out. No other code does this. If the system clock was changed,
 * the deadline is adjusted first.
 */
export async function expireIfOverdue(runtime: Runtime, tx: Writer, decision: Decision): Promise<Decision> {
  const event = nextTimerEvent(decision, readClock(runtime.clock));
  if (!event) return decision;
  const by = event.type === 'decision.decided' ? TIMER : ENGINE;
  return expireIfOverdue(runtime, tx, await recordOn(runtime, tx, decision, by, event));
}
