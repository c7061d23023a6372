import { isDecisionEvent } from '../decisions/decision-events.ts';
import type { Recorded } from '../journal/events.ts';
import type { JsonObject } from '../json/json.ts';
import { isContentEvent } from '../runs/content-events.ts';
import { type ExecutionEvent, type Exit, endsCleanup } from '../runs/run-events.ts';
import { ANY_MCP_CALLER, applyAttached } from '../turns/attached-turn.ts';
import { addUsage } from '../turns/usage.ts';
import { contains } from '../workflow/navigate.ts';
import type { ChildStep, Step, TaskStep } from '../workflow/workflow.ts';
import { applyDecision, endRenewal } from './apply-decision.ts';
import { applyToGroup } from './apply-group.ts';
import { applyLockEvent, applyToWait, isLockEvent } from './apply-waiting.ts';
import { applyContentEvent, finishRecheck, restartFailedRecheck } from './consent/apply-content.ts';
import { find } from './find.ts';
import { isItem, itemsAround, updateAwakeItems } from './items.ts';
import { applyRetry, isUnrepeatable, reopen } from './retry.ts';
import { instanceKey, isBranch, isDone, type RunState, type Scope, scopesAround, type Visit } from './state.ts';

type Of<T extends string> = Recorded<Extract<ExecutionEvent, { type: T }>>;

/**
 * Applies one event to a run's state, in place. It evaluates no expression, because every result is recorded in the
 * event.
 */
export function apply(state: RunState, event: Recorded): void {
  applyAttached(state.attached, event);
  if (isDecisionEvent(event)) applyDecision(state, event);
  else if ('scope' in event) beginVisit(state, event);
  else if ('path' in event) applyToVisit(state, find(state.visits, event.path), event);
  else applyToRun(state, event);
}

function applyToRun(state: RunState, event: Recorded): void {
  switch (event.type) {
    case 'run.preflighted':
      state.definition = event.plan.definition ?? state.definition;
      return;
    case 'git.base_recorded':
      state.gitBases = [...state.gitBases.filter((it) => !event.replaces || it.repository !== event.repository), event];
      return;
    case 'run.began':
      state.began = true;
      assign(state.main, event.vars);
      return;
    case 'run.cancel_requested':
      state.cancel = {
        exit: state.cancel?.exit ?? { type: 'end', status: event.status, reason: event.reason },
        includesCleanup: state.cancel?.includesCleanup || endsCleanup(event, state.conclusion !== undefined),
      };
      return;
    case 'run.concluded':
      state.conclusion = event;
      return;
    case 'run.finished':
      state.finished = true;
      return;
    case 'run.retried': {
      const onlyCleanupFailed = state.conclusion?.status === 'succeeded';
      state.cleanup.cursor = onlyCleanupFailed ? (state.cleanupFailure?.step.index ?? state.cleanup.cursor) : 0;
      state.cleanup.exit = undefined;
      if (!onlyCleanupFailed) state.main.exit = undefined;
      state.definition = event.definition;
      state.acceptedCode.clear();
      restartFailedRecheck(state);
      state.spent = undefined;
      state.retriedAt = event.at;
      Object.assign(state, { cancel: undefined, conclusion: undefined, cleanupFailure: undefined, finished: false });
      return;
    }
  }
}

function applyToVisit(state: RunState, visit: Visit, event: Recorded & { path: string }): void {
  if (isContentEvent(event)) applyContentEvent(state, visit, event);
  else if (isLockEvent(event)) applyLockEvent(state, visit, event);
  else if (event.type === 'step.finished') finishVisit(state, visit, event);
  else if (event.type === 'step.reopened') reopen(state, visit);
  else if (event.type === 'step.retried') applyRetry(state, visit, event.at);
  else if (event.type === 'step.refused') visit.refusal = event.error;
  else if (event.type === 'gate.renewed') {
    assign(endRenewal(state, visit)?.scope ?? visit.scope, event.set);
  } else applyToOwnState(state, visit, event);
  updateAwakeItems(state, visit);
}

function applyToOwnState(state: RunState, visit: Visit, event: Recorded): void {
  switch (visit.kind) {
    case 'checkout':
    case 'run':
    case 'agent':
      applyToTask(state, visit, event);
      return;
    case 'group':
      applyToGroup(state, visit, event);
      return;
    case 'workflow':
      applyToChild(state, visit, event);
      return;
    case 'wait':
      applyToWait(state, visit, event);
      return;
    case 'checkpoint':
    case 'set':
    case 'goto':
    case 'stop':
      return;
    default:
      visit satisfies never;
  }
}

function applyToTask(state: RunState, { step, scope, own }: Visit<TaskStep>, event: Recorded): void {
  if (event.type === 'attempt.started') {
    const attempt = { startedAt: event.at, finishedAt: undefined, result: undefined, ...event };
    own.attempts.push(attempt);
    own.mayRepeat = false;
    own.corrected = undefined;
    state.started.set(instanceKey(step, scope.items), attempt);
    if (event.agent) state.agents.add(event.agent);
    if (event.attached) state.agents.add(ANY_MCP_CALLER);
  }
  if (event.type === 'attempt.finished') {
    Object.assign(own.attempts.at(-1) ?? {}, { result: event, finishedAt: event.at });
    if (event.status === 'failed') own.failures++;
    if (event.status === 'limited') own.resumesAt = event.failure?.resetsAt ?? 0;
    if (event.status === 'limited' && event.failure?.cause !== 'login') own.waits++;
    own.spent = addUsage(own.spent, event.usage);
    state.spent = addUsage(state.spent, event.usage);
  }
  if (event.type === 'turn.deferred') own.resumesAt = event.until;
  if (event.type === 'turn.deferred' || event.type === 'attempt.finished') own.waitingSince = event.at;
}

function applyToChild(state: RunState, { own }: Visit<ChildStep>, event: Recorded): void {
  if (event.type === 'child.started') own.run = { id: event.run, inputs: event.inputs };
  if (event.type === 'child.moved') own.moves++;
  if (event.type === 'child.parked') Object.assign(own, { parked: event, spent: event.usage });
  if (event.type === 'child.finished') {
    own.result = event;
    own.spent = undefined;
    state.childResults++;
    state.spent = addUsage(state.spent, event.usage);
    for (const agent of event.agents) state.agents.add(agent);
  }
}

function beginVisit(state: RunState, event: Of<'step.started' | 'step.skipped' | 'step.unreadable'>): void {
  const scope = find(state.scopes, event.scope);
  const step = find(scope.list.byId, event.id);
  const visit = {
    kind: step.kind,
    step,
    path: event.path,
    scope,
    number: (scope.visits.get(step.id)?.number ?? 0) + 1,
    serial: state.visits.size,
    previous: state.latest.get(instanceKey(step, scope.items)),
    status: 'running',
    error: undefined,
    pending: undefined,
    refusal: undefined,
    assigned: undefined,
    own: ownState(step),
  } as Visit;
  state.visits.set(visit.path, visit);
  scope.visits.set(step.id, visit);
  scope.last = visit;
  for (let depth = 0; depth <= scope.items.length; depth++) {
    state.latest.set(instanceKey(step, scope.items.slice(0, depth)), visit);
  }
  if (event.type === 'step.skipped') finishVisit(state, visit, { status: 'skipped' });
  if (event.type === 'step.unreadable') finishVisit(state, visit, { ...event, status: 'failed' });
}

function ownState(step: Step): Visit['own'] {
  switch (step.kind) {
    case 'checkout':
    case 'run':
    case 'agent':
      return {
        attempts: [],
        failures: 0,
        outdatedAttempts: 0,
        mayRepeat: false,
        adopted: undefined,
        waits: 0,
        resumesAt: 0,
        waitingSince: 0,
      };
    case 'group':
      return {
        items: undefined,
        identities: [],
        scopes: [],
        passesBeforeRetry: 0,
        active: new Set(),
        awake: new Set(),
        exit: undefined,
        retries: 0,
      };
    case 'checkpoint':
      return { answer: undefined, approval: undefined };
    case 'workflow':
      return { run: undefined, moves: 0, parked: undefined, result: undefined, retryOf: undefined, retries: 0 };
    case 'wait':
      return { started: undefined, ended: undefined, signal: undefined };
    case 'set':
    case 'goto':
    case 'stop':
      return null;
  }
}

function finishVisit(
  state: RunState,
  visit: Visit,
  end: Omit<Of<'step.finished'>, 'type' | 'path' | 'at' | 'actor'>,
): void {
  const { scope } = visit;
  const renewed = endRenewal(state, visit);
  Object.assign(visit, { status: end.status, error: end.error, assigned: end.set });
  if (end.set) assign(renewed?.scope ?? scope, end.set);
  if (state.rechecks.has(visit)) finishRecheck(state, visit);
  else {
    moveCursor(state, visit, end.exit);
    if (renewed || isUnrepeatable(visit)) scope.restartAt = scope.cursor;
  }
  if (renewed && end.exit?.type === 'end') {
    // A gate before an independent loop covers all of its items, so a rejection in one item ends the whole loop.
    for (const { group } of itemsAround(scope)) if (!contains(group.step, renewed.step)) group.own.exit ??= end.exit;
  }
  if (isItem(scope)) {
    // A jump leaves an item only if it comes from a gate before the loop that was asked again.
    if (scope.exit?.type === 'goto') scope.group.own.exit ??= scope.exit;
  } else if (scope.group && isDone(scope)) {
    scope.group.own.active.delete(scope);
    scope.group.own.exit ??= scope.exit;
  }
}

function moveCursor(state: RunState, visit: Visit, exit: Exit | undefined): void {
  const { scope } = visit;
  const target = exit?.type === 'goto' ? state.workflow.all.get(exit.address) : undefined;
  if (!exit) scope.cursor++;
  else if (target?.list === scope.list && (!isBranch(scope) || target === visit.step)) scope.cursor = target.index;
  else if (scope === state.cleanup && visit.status === 'failed' && visit.step.kind !== 'stop') {
    state.cleanupFailure ??= visit;
    scope.cursor++;
  } else scope.exit = exit;
}

function assign(scope: Scope, values: JsonObject): void {
  const vars = [...scopesAround(scope)].find((around) => around.vars)?.vars;
  for (const [name, value] of Object.entries(values)) vars?.set(name, value);
}
