import { endOfWait } from '../time/clock.ts';
import { isTask } from '../workflow/step-kinds.ts';
import type { ChildStep, GroupStep } from '../workflow/workflow.ts';
import { type Command, type Frame, record } from './command.ts';
import { startRecheck } from './consent/apply-content.ts';
import { isDone, type RunState, type Scope, type Visit } from './state.ts';

/** The steps whose `retry` reopens their visit. A script or a turn makes another attempt instead. */
type Retried = Visit<GroupStep | ChildStep>;

/** Starts another attempt at a group or a child run that has failed. Undefined if it has none left. */
export function retryIfAllowed({ step, own, path }: Retried, error: string): Command[] | undefined {
  return own.retries + 1 < step.retry.attempts ? record({ type: 'step.retried', path, error }) : undefined;
}

/** Waits out the delay before a retry. Undefined if there is none, or it is over. */
export function waitBeforeRetry({ now }: Frame, { step, own: { retriedAt } }: Retried): Command[] | undefined {
  if (retriedAt === undefined || step.retry.delayMs === 0) return undefined;
  const until = endOfWait(retriedAt, retriedAt + step.retry.delayMs, now);
  return now < until ? [{ type: 'sleep', until }] : undefined;
}

/** Applies `step.retried`: the step's own `retry` starts another attempt. */
export function applyRetry(state: RunState, visit: Visit, at: number): void {
  if (!isRetried(visit)) return;
  if (visit.kind === 'group') rewind(visit);
  reopenWork(state, visit);
  Object.assign(visit.own, { retries: visit.own.retries + 1, retriedAt: at });
}

/** Applies `step.reopened`: `countersign retry` gives the step all its attempts again. Finished work is not repeated. */
export function reopen(state: RunState, visit: Visit): void {
  Object.assign(visit, { status: 'running', error: undefined, refusal: undefined });
  if (isTask(visit)) Object.assign(visit.own, { failures: 0, spent: undefined, waits: 0, resumesAt: 0 });
  if (!isRetried(visit)) return;
  reopenWork(state, visit);
  Object.assign(visit.own, { retries: 0, retriedAt: undefined });
}

function isRetried(visit: Visit): visit is Retried {
  return visit.kind === 'group' || visit.kind === 'workflow';
}

function reopenWork(state: RunState, visit: Retried): void {
  if (visit.kind === 'group') reopenGroup(state, visit);
  else reopenChild(visit);
}

/** Lets a group's unfinished scopes go on. Of an independent loop's items, those that were stopped stay so. */
function reopenGroup(state: RunState, { step, own }: Visit<GroupStep>): void {
  const reopened = own.scopes.filter(({ result }) => !result || result.status === 'failed');
  for (const scope of reopened) {
    if (scope.failedRecheck) startRecheck(state, scope.failedRecheck.visit, scope.failedRecheck.reason);
    Object.assign(scope, { exit: undefined, result: undefined, failedRecheck: undefined });
  }
  // An item stays active until its result is recorded.
  own.active = new Set(step.independent ? reopened : reopened.filter((scope) => !isDone(scope)));
  own.awake = new Set(step.independent ? reopened : []);
  own.exit = undefined;
  own.passesBeforeRetry = own.scopes.length;
}

function reopenChild({ own }: Visit<ChildStep>): void {
  Object.assign(own, { retryOf: own.result ?? own.retryOf, result: undefined, parked: undefined });
}

/**
 * Whether a group's `retry` must not go back over a visit: a person answered it, or it may have done something that
 * is allowed only once. A child run may contain either.
 */
export function isUnrepeatable(visit: Visit): boolean {
  // A `once` step succeeds without an attempt if a person says that it is done.
  if (isTask(visit)) return visit.step.once && (visit.own.attempts.length > 0 || visit.status === 'succeeded');
  if (visit.kind === 'checkpoint') return visit.own.answer !== undefined;
  if (visit.kind === 'workflow') return visit.own.run !== undefined;
  return visit.kind === 'group' && visit.own.scopes.some(({ restartAt }) => restartAt !== undefined);
}

/** Moves each failed scope of a group back to its first step, or as far back as it may go. */
function rewind({ step, own }: Visit<GroupStep>): void {
  for (const scope of own.scopes.filter(hasFailed)) {
    // A parallel branch has only one step, and its cursor is still there.
    scope.cursor = scope.restartAt ?? (step.parallel && !step.loop ? scope.cursor : 0);
    if (scope.last?.kind === 'group' && scope.last.step.index === scope.cursor) rewind(scope.last);
  }
}

function hasFailed({ exit }: Scope): boolean {
  return exit?.type === 'end' && exit.status === 'failed';
}
