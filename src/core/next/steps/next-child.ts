import type { Decision } from '../../decisions/decision.ts';
import type { ChildStep } from '../../workflow/workflow.ts';
import { abandon, type Command, type Frame, fail, finish, record, stop } from '../command.ts';
import { isAwaitingRenewal } from '../consent/approvals.ts';
import { retryIfAllowed, waitBeforeRetry } from '../retry.ts';
import type { Visit } from '../state.ts';

export function nextInChild(frame: Frame, visit: Visit<ChildStep>): Command[] {
  const { isEnding } = frame;
  const { run, result, moves, parked } = visit.own;
  if (result?.status === 'succeeded') return finish(visit, 'succeeded');
  if (isEnding && (!run || result?.status === 'cancelled')) return abandon(visit);
  if (result) {
    const cause =
      `the child run ${run?.id} of "${visit.step.workflow}" ended as ${result.status}. ${result.error ?? ''}`.trim();
    if (result.status !== 'failed') return stop(visit, `At "${visit.step.id}", ${cause}`, result.rejected);
    return (isEnding ? undefined : retryIfAllowed(visit, cause)) ?? fail(visit, cause);
  }
  const delay = waitBeforeRetry(frame, visit);
  if (delay) return isEnding ? abandon(visit) : delay;
  const cancel = isEnding && !parked?.cancelled;
  const hasMoved = run !== undefined && parked?.moves !== moves;
  const hasStepToStart = (!run || parked?.held) && !isAwaitingRenewal(frame, visit);
  return cancel || hasMoved || hasStepToStart ? [{ type: 'child', visit, cancel }] : [];
}

/**
 * While its parent asks a gate again, a child run starts no step. It is still driven to act on its own answers, and to
 * end.
 */
export function nextInBlockedChild(visit: Visit<ChildStep>, renewal: Decision): Command[] {
  const { run, result, moves, parked } = visit.own;
  if (result) return record({ type: 'decision.withdrawn', decision: renewal.id, reason: 'The child run has ended.' });
  return run && parked?.moves !== moves ? [{ type: 'child', visit, cancel: false }] : [];
}

/** Cancels a visit's child, if it has one that has not ended. */
export function endChild(frame: Frame, visit: Visit): Command[] | undefined {
  const isGoing = visit.kind === 'workflow' && visit.own.run && !visit.own.result;
  return isGoing ? nextInChild({ ...frame, isEnding: true }, visit) : undefined;
}
