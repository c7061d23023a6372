import type { Decision } from '../decisions/decision.ts';
import { evaluateCondition } from '../expression/expression.ts';
import { evaluateAll } from '../expression/template.ts';
import { LIMITS } from '../limits.ts';
import type { Conclusion, Exit } from '../runs/run-events.ts';
import type { Step } from '../workflow/workflow.ts';
import {
  abandon,
  type Command,
  contextOf,
  type Frame,
  fail,
  failure,
  orElse,
  record,
  recordable,
  type World,
} from './command.ts';
import { gateToCommit } from './consent/commits.ts';
import { isDone, nextVisitTo, type RunState, type Scope, type Visit } from './state.ts';
import { nextInBlockedChild, nextInChild } from './steps/next-child.ts';
import { nextInGate, nextInRenewal } from './steps/next-gate.ts';
import { nextInGroup } from './steps/next-group.ts';
import { nextInInstant } from './steps/next-instant.ts';
import { nextForLocks, releaseEndedLock } from './steps/next-lock.ts';
import { nextInTask } from './steps/next-task.ts';
import { nextInWait } from './steps/next-wait.ts';

/**
 * Decides what a run should do now. It is pure, and follows only the open visits, so its cost does not grow with the
 * run. Every value that it computes is returned in an event, so a replay evaluates nothing.
 */
export function next(state: RunState, world: World): Command[] {
  if (state.finished) return [];
  const { cancel, conclusion } = state;
  const isEnding = conclusion ? cancel?.includesCleanup === true : cancel !== undefined;
  const frame: Frame = { ...world, state, isEnding };
  const release = state.locks.size > 0 && releaseEndedLock(state);
  if (release) return release;
  if (conclusion) return nextInScope(frame, state.cleanup) ?? endRun(state, conclusion);
  if (!state.began) return begin(frame);
  const [recheck] = state.rechecks.keys();
  if (recheck) return frame.busy.has(recheck.path) ? [] : nextInVisit(frame, recheck);
  return nextInScope(frame, state.main) ?? [{ type: 'conclude', exit: cancel?.exit ?? state.main.exit }];
}

function begin(frame: Frame): Command[] {
  const { main, workflow } = frame.state;
  return orElse(
    () =>
      record({ type: 'run.began', vars: recordable(evaluateAll(workflow.vars, contextOf(frame, { scope: main }))) }),
    (cause) => [{ type: 'conclude', exit: { type: 'end', status: 'failed', reason: `In "vars": ${cause}` } }],
  );
}

/**
 * A failure in `finally` fails a run that had succeeded. A run that had not succeeded keeps its original status and
 * error.
 */
function endRun(state: RunState, { status, error }: Conclusion): Command[] {
  const exit = exitOfCleanup(state);
  return status === 'succeeded' && exit?.type === 'end'
    ? record({ type: 'run.finished', status: exit.status, error: exit.reason })
    : record({ type: 'run.finished', status, error });
}

function exitOfCleanup({ cleanup, cleanupFailure, cancel }: RunState): Exit | undefined {
  if (cancel?.includesCleanup) return cancel.exit;
  return cleanupFailure ? failure(cleanupFailure.step, cleanupFailure.error ?? '').exit : cleanup.exit;
}

/** Undefined once the scope has nothing open and nothing more to start. */
function nextInScope(frame: Frame, scope: Scope): Command[] | undefined {
  const { last } = scope;
  if (last?.status === 'running') return frame.busy.has(last.path) ? [] : nextInVisit(frame, last);
  const step = scope.list.steps[scope.cursor];
  if (!step || isDone(scope) || frame.isEnding) return undefined;
  const wasCutShort = last?.step === step && last.status !== 'succeeded' && last.status !== 'skipped';
  return wasCutShort && hasWork(last)
    ? record({ type: 'step.reopened', path: last.path })
    : startVisit(frame, scope, step);
}

/** Whether a visit had begun its work. After `retry`, such a visit is reopened, and any other step gets a new visit. */
function hasWork(cutShort: Visit): boolean {
  switch (cutShort.kind) {
    case 'checkout':
    case 'run':
    case 'agent':
      return cutShort.own.attempts.length > 0;
    case 'group':
      return cutShort.own.scopes.length > 0;
    case 'workflow':
      return cutShort.own.run !== undefined;
    case 'checkpoint':
    case 'set':
    case 'wait':
    case 'goto':
    case 'stop':
      return false;
  }
}

function startVisit(frame: Frame, scope: Scope, step: Step): Command[] {
  const { number, path } = nextVisitTo(step, scope);
  const begun = { scope: scope.key, path, id: step.id, kind: step.kind };
  if (number > LIMITS.visitsPerStep) {
    const error = `goto has led to it ${LIMITS.visitsPerStep} times. Give the jump a condition, or use a loop.`;
    const exit = { type: 'end', status: 'failed', reason: `Step "${step.id}" failed: ${error}` } as const;
    return record({ type: 'step.unreadable', ...begun, error, exit });
  }
  return orElse(
    () =>
      record({
        type: !step.when || evaluateCondition(step.when, contextOf(frame, { scope })) ? 'step.started' : 'step.skipped',
        ...begun,
      }),
    (cause) => record({ type: 'step.unreadable', ...begun, ...failure(step, cause) }),
  );
}

function nextInVisit(frame: Frame, open: Visit): Command[] {
  const decision = frame.state.decisions.get(open.pending ?? '');
  if (decision?.status === 'open') {
    const reason = frame.state.cancel?.exit.reason ?? 'Another branch ended the group.';
    if (frame.isEnding) return record({ type: 'decision.withdrawn', decision: decision.id, reason });
    return open.kind === 'workflow' ? nextInBlockedChild(open, decision) : [];
  }
  if (open.refusal !== undefined) return fail(open, open.refusal);
  const gate = gateToCommit(frame.state, decision);
  if (gate) return [{ type: 'commit', visit: open, gate }];
  return orElse(
    () =>
      decision?.kind === 'checkpoint' && decision.renews
        ? nextInRenewal(frame, open, decision)
        : (nextForLocks(frame, open) ?? nextByKind(frame, open, decision)),
    (cause) => fail(open, cause),
  );
}

function nextByKind(frame: Frame, open: Visit, answered: Decision | undefined): Command[] {
  switch (open.kind) {
    case 'checkout':
    case 'run':
    case 'agent':
      return nextInTask(frame, open, answered);
    case 'checkpoint':
      return nextInGate(frame, open, answered);
    case 'group':
      return nextInGroup(frame, open, nextInScope);
    case 'workflow':
      return nextInChild(frame, open);
    case 'wait':
      return nextInWait(frame, open);
    case 'set':
    case 'goto':
    case 'stop':
      return frame.isEnding ? abandon(open) : nextInInstant(frame, open);
  }
}
